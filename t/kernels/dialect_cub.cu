// CUB's block and warp classes. Expected values come from plain loops over a tile's places. Blocks
// are 10 x 5 x 2, so that the last warp is partial at either width, unless a case says otherwise.
#include <cub/cub.cuh>
#include <cuda_fp16.h>

#include "dialect_check.h"

#ifndef LANES
#define LANES 32
#endif

enum { X = 10, Y = 5, Z = 2, THREADS = X * Y * Z, ITEMS = 3, TILE = THREADS * ITEMS };

__device__ int own_rank() {
  return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}
__device__ int item(int place) { return int(unsigned(place + 1) * 2654435761u >> 24) - 100; }

template <class T, int Items> __device__ void take_items(T (&items)[Items]) {
  for (int i = 0; i < Items; i++) items[i] = T(item(own_rank() * Items + i));
}
__device__ __noinline__ int sum(int first, int end) {
  int total = 0;
  for (int place = first; place < end; place++) total += item(place);
  return total;
}

// The map x -> scale * x + shift. Composing them is associative, and not commutative.
struct Map {
  unsigned scale, shift;
  __device__ bool operator==(Map other) const {
    return scale == other.scale && shift == other.shift;
  }
};
struct Then {
  __device__ Map operator()(Map a, Map b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};
__device__ Map map(int place) { return {unsigned(item(place)) | 1, unsigned(place)}; }
__device__ __noinline__ Map composed(int first, int end, Map start = {1, 0}) {
  for (int place = first; place < end; place++) start = Then()(start, map(place));
  return start;
}

template <int Lanes> __device__ void check_warp(Report *report) {
  int rank = own_rank(), lane = rank % LANES % Lanes, first = rank - lane, end = first + Lanes;
  if ((Lanes & (Lanes - 1)) && rank % LANES >= Lanes) return;
  typedef cub::WarpReduce<Map, Lanes> Reduce;
  typedef cub::WarpReduce<int, Lanes> Add;
  typedef cub::WarpScan<Map, Lanes> Scan;
  typedef cub::WarpScan<int, Lanes> Count;
  __shared__ typename Reduce::TempStorage reduce[32][2];
  __shared__ typename Add::TempStorage add[32][3];
  __shared__ typename Scan::TempStorage scan[32][3];
  __shared__ typename Count::TempStorage count[32][2];
  int team = Lanes & (Lanes - 1) ? rank / LANES : rank / Lanes;

  Map whole = Reduce(reduce[team][0]).Reduce(map(rank), Then());
  Map part = Reduce(reduce[team][1]).Reduce(map(rank), Then(), 5);
  EXPECT(lane || (whole == composed(first, end) && part == composed(first, first + 5)));
  int total = Add(add[team][0]).Sum(item(rank));
  EXPECT(lane || total == sum(first, end));
  int from_head = Add(add[team][1]).HeadSegmentedSum(item(rank), lane % 3 == 0);
  int to_tail = Add(add[team][2]).TailSegmentedSum(item(rank), lane % 3 == 2);
  EXPECT(lane % 3 || (from_head == sum(rank, min(rank + 3, end)) && to_tail == from_head));

  Map through, before, all, start = {3, 4};
  Scan(scan[team][0]).InclusiveScan(map(rank), through, Then(), all);
  EXPECT(through == composed(first, rank + 1) && all == composed(first, end));
  Scan(scan[team][1]).ExclusiveScan(map(rank), before, start, Then(), all);
  EXPECT(before == composed(first, rank, start) && all == composed(first, end));
  Scan(scan[team][2]).Scan(map(rank), through, before, start, Then());
  EXPECT(through == composed(first, rank + 1, start) && before == composed(first, rank, start));
  int earlier = item(rank);
  Count(count[team][0]).ExclusiveSum(earlier, earlier, total);
  EXPECT(earlier == sum(first, rank) && total == sum(first, end));
  EXPECT(Count(count[team][1]).Broadcast(rank, 3) == first + 3);
}

// A block of 16 x 8.
CASE(warp_reduce_and_scan) {
  check_warp<LANES>(report);
  check_warp<8>(report);
  check_warp<11>(report);
}

// A block of 16 x 8.
CASE(helpers) {
  int rank = own_rank(), lane = rank % 16, items[ITEMS];
  auto mask = cub::WarpMask<16>(rank % LANES / 16);
  EXPECT(cub::RowMajorTid(16, 8, 1) == rank && cub::LaneId() == unsigned(rank % LANES));
  EXPECT(cub::ShuffleUp<16>(map(rank), 2, 0, mask) == map(lane >= 2 ? rank - 2 : rank));
  EXPECT(cub::ShuffleDown<16>(rank, 3, 15, mask) == (lane + 3 < 16 ? rank + 3 : rank));
  EXPECT(cub::ShuffleIndex<16>(rank, 5, mask) == rank - lane + 5);
  take_items(items);
  EXPECT(cub::ThreadReduce(items, cuda::std::plus<>(), 7) ==
         7 + sum(rank * ITEMS, (rank + 1) * ITEMS));
  static_assert(cub::Log2<8>::VALUE == 3 && cub::Log2<9>::VALUE == 4 && cub::Log2<1>::VALUE == 0);
  EXPECT(cub::Traits<float>::TwiddleIn(__float_as_uint(-1)) == 0x407fffff);
  EXPECT(cub::Traits<int>::TwiddleOut(3) == 0x80000003 && cub::BFE(0xabcdu, 4, 8) == 0xbc);

  typedef cub::KeyValuePair<int, int> Pair;
  typedef cub::WarpScan<Pair> Scan;
  typedef cub::WarpExchange<int, ITEMS, 16> Exchange;
  __shared__ Scan::TempStorage scan[8];
  __shared__ Exchange::TempStorage exchange[8];
  Pair run(rank / 4, item(rank));
  Scan(scan[rank / LANES]).InclusiveScan(run, run, cub::ReduceByKeyOp<cub::Sum>(cub::Sum()));
  EXPECT(run.key == rank / 4 && run.value == sum(rank / 4 * 4, rank + 1));
  Exchange(exchange[rank / 16]).BlockedToStriped(items, items);
  for (int i = 0; i < ITEMS; i++) EXPECT(items[i] == item((rank - lane) * ITEMS + 16 * i + lane));

  cub::ThreadStore<cub::STORE_CG>(scratch + rank, unsigned(rank));
  EXPECT(cub::CacheModifiedInputIterator<cub::LOAD_CV, unsigned>(scratch)[rank] == unsigned(rank));
  EXPECT(*(cub::ConstantInputIterator<int>(4) + rank) == 4);
}

template <class T, cub::BlockReduceAlgorithm How = cub::BLOCK_REDUCE_WARP_REDUCTIONS>
using BlockReduce = cub::BlockReduce<T, X, How, Y, Z>;

CASE(block_reduce) {
  int rank = own_rank(), items[ITEMS];
  take_items(items);
  typedef cub::KeyValuePair<int, int> Pair;
  __shared__ union {
    BlockReduce<Map>::TempStorage maps;
    BlockReduce<int, cub::BLOCK_REDUCE_RAKING>::TempStorage integers;
    BlockReduce<Pair>::TempStorage pairs;
  } storage;
  for (int valid : {1, 32, 70, int(THREADS)}) {
    Map got = BlockReduce<Map>(storage.maps).Reduce(map(rank), Then(), valid);
    EXPECT(rank || got == composed(0, valid));
    __syncthreads();
  }
  int total = BlockReduce<int, cub::BLOCK_REDUCE_RAKING>(storage.integers).Sum(items);
  EXPECT(rank || total == sum(0, TILE));
  __syncthreads();
  Pair best = BlockReduce<Pair>(storage.pairs).Reduce(Pair(rank, rank % 40), cub::ArgMax());
  EXPECT(rank || (best.key == 39 && best.value == 39));
  double least = BlockReduce<double>().Reduce(50.0 - rank, cub::Min());
  EXPECT(rank || least == 51 - THREADS);

  // The order of a sum of floats: a tree in each warp, and then the warps one after another.
  float parts[THREADS], want = 0;
  for (int i = 0; i < THREADS; i++) parts[i] = opaque(float(item(i)) * 1.37f);
  float got = BlockReduce<float>().Sum(parts[rank]);
  for (int step = 1; step < LANES; step *= 2)
    for (int i = 0; i + step < THREADS; i += 2 * step) parts[i] += parts[i + step];
  for (int i = 0; i < THREADS; i += LANES) want += parts[i];
  EXPECT(rank || got == want);
}

struct RunningTotal {
  int total;
  __device__ int operator()(int more) { return (total += more) - more; }
};

CASE(block_scan) {
  typedef cub::BlockScan<int, X, cub::BLOCK_SCAN_RAKING, Y, Z> Count;
  typedef cub::BlockScan<Map, X, cub::BLOCK_SCAN_WARP_SCANS, Y, Z> Scan;
  __shared__ Count::TempStorage count;
  __shared__ Scan::TempStorage scan;
  int rank = own_rank(), one = item(rank), total, items[ITEMS];
  Count(count).InclusiveSum(one, one);
  EXPECT(one == sum(0, rank + 1));
  __syncthreads();
  Count(count).ExclusiveSum(item(rank), one, total);
  EXPECT(one == sum(0, rank) && total == sum(0, THREADS));

  RunningTotal running = {1000};
  for (int tile = 0; tile < 2; tile++) {
    __syncthreads();
    take_items(items);
    if (tile) Count(count).InclusiveScan(items, items, cub::Sum(), running);
    else Count(count).ExclusiveSum(items, items, running);
    for (int i = 0; i < ITEMS; i++)
      EXPECT(items[i] == 1000 + tile * sum(0, TILE) + sum(0, rank * ITEMS + i + tile));
  }

  Map maps[ITEMS], results[ITEMS], all, start = {3, 4};
  for (int i = 0; i < ITEMS; i++) maps[i] = map(rank * ITEMS + i);
  Scan(scan).InclusiveScan(maps, results, Then(), all);
  for (int i = 0; i < ITEMS; i++) EXPECT(results[i] == composed(0, rank * ITEMS + i + 1));
  EXPECT(all == composed(0, TILE));
  __syncthreads();
  Scan(scan).ExclusiveScan(maps, results, start, Then(), all);
  for (int i = 0; i < ITEMS; i++) EXPECT(results[i] == composed(0, rank * ITEMS + i, start));
  EXPECT(all == composed(0, TILE));
  __syncthreads();
  Scan(scan).ExclusiveScan(map(rank), all, start, Then());
  EXPECT(all == composed(0, rank, start));
}

// NVIDIA's vectorised store needs an aligned address. Ours falls back to storing single items.
#if defined GPX_BACKEND_CUDA && !defined GPX_OWN_HEADERS
enum { FIRST_UNALIGNED_PASS = 2 };
#else
enum { FIRST_UNALIGNED_PASS = 1 };
#endif

// Copies a whole tile twice and then part of one, at last from an address that suits no vector.
template <class Load, class Store, int Items, bool Striped = false>
__device__ void check_transfer(Report *report, unsigned *scratch) {
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } storage;
  int rank = own_rank(), items[Items], tile = 128 * Items, valid = tile - 77;
  int *from = reinterpret_cast<int *>(scratch), *to = from + 2048;
  for (int pass = 0; pass < 3; pass++) {
    int skip = pass >= FIRST_UNALIGNED_PASS, end = pass == 2 ? valid : tile;
    for (int place = rank; place <= tile; place += 128) from[place] = item(place), to[place] = 999;
    __syncthreads();
    if (pass == 2) Load(storage.load).Load(from + skip, items, valid, -999);
    else Load(storage.load).Load(from + skip, items);
    for (int i = 0; i < Items; i++) {
      int place = Striped ? i * 128 + rank : rank * Items + i;
      EXPECT(items[i] == (place < end ? item(place + skip) : -999));
    }
    __syncthreads();
    if (pass == 2) Store(storage.store).Store(to + skip, items, valid);
    else Store(storage.store).Store(to + skip, items);
    __syncthreads();
    for (int place = rank; place < tile; place += 128)
      EXPECT(to[place + skip] == (place < end ? item(place + skip) : 999));
    __syncthreads();
  }
}

#define CHECK_TRANSFER(how, items, striped)                                                        \
  check_transfer<cub::BlockLoad<int, 16, items, cub::BLOCK_LOAD_##how, 8>,                         \
                 cub::BlockStore<int, 16, items, cub::BLOCK_STORE_##how, 8>, items, striped>(      \
      report, scratch)

// A block of 16 x 8.
CASE(load_and_store) {
  CHECK_TRANSFER(DIRECT, 3, false);
  CHECK_TRANSFER(STRIPED, 2, true);
  CHECK_TRANSFER(VECTORIZE, 4, false);
  CHECK_TRANSFER(TRANSPOSE, 8, false);
  CHECK_TRANSFER(WARP_TRANSPOSE, 3, false);

  int rank = own_rank(), items[2];
  auto twice = [](int x) { return 2 * x; };
  typedef cub::CountingInputIterator<int> Counting;
  cub::TransformInputIterator<int, decltype(twice), Counting> evens(Counting(5), twice);
  cub::LoadDirectWarpStriped(rank, evens, items);
  EXPECT(items[1] == 2 * (5 + rank / LANES * 2 * LANES + LANES + rank % LANES));
  cub::LoadDirectStriped<128>(rank, evens, items, 130, -1);
  EXPECT(items[1] == (rank < 2 ? 2 * (133 + rank) : -1));

  typedef cub::WarpLoad<int, 2, cub::WARP_LOAD_TRANSPOSE, 16> WarpLoad;
  __shared__ WarpLoad::TempStorage storage[8];
  WarpLoad(storage[rank / 16]).Load(reinterpret_cast<int *>(scratch) + rank / 16 * 32, items);
  EXPECT(items[0] == item(2 * rank) && items[1] == item(2 * rank + 1));
  EXPECT(cub::ThreadLoad<cub::LOAD_CG>(scratch + rank) == unsigned(item(rank)));
}

CASE(exchange_and_neighbours) {
  typedef cub::BlockExchange<int, X, ITEMS, false, Y, Z> Exchange;
  typedef cub::BlockDiscontinuity<int, X, Y, Z> Flags;
  typedef cub::BlockAdjacentDifference<int, X, Y, Z> Differences;
  typedef cub::BlockShuffle<int, X, Y, Z> Shuffle;
  __shared__ Exchange::TempStorage exchange[2];
  __shared__ Flags::TempStorage flags[2];
  __shared__ Differences::TempStorage differences[2];
  __shared__ Shuffle::TempStorage shuffle[2];
  int rank = own_rank(), first = rank * ITEMS, items[ITEMS], got[ITEMS], ranks[ITEMS], tails[ITEMS];
  take_items(items);
  Exchange(exchange[0]).BlockedToStriped(items, got);
  for (int i = 0; i < ITEMS; i++) EXPECT(got[i] == item(i * THREADS + rank));
  for (int i = 0; i < ITEMS; i++) ranks[i] = TILE - 1 - first - i;
  Exchange(exchange[1]).ScatterToBlocked(items, got, ranks);
  for (int i = 0; i < ITEMS; i++) EXPECT(got[i] == item(ranks[i]));

  Shuffle(shuffle[0]).Rotate(rank, got[0], 7);
  EXPECT(got[0] == (rank + 7) % THREADS);
  Shuffle(shuffle[1]).Up(items, got);
  for (int i = !rank; i < ITEMS; i++) EXPECT(got[i] == item(first + i - 1));

  Differences(differences[0]).SubtractLeft(items, got, cub::Difference(), item(-1));
  for (int i = 0; i < ITEMS; i++) EXPECT(got[i] == item(first + i) - item(first + i - 1));
  Differences(differences[1]).SubtractRightPartialTile(items, items, cub::Difference(), 200);
  for (int i = 0; i < ITEMS; i++)
    EXPECT(items[i] == item(first + i) - (first + i < 199 ? item(first + i + 1) : 0));

  for (int i = 0; i < ITEMS; i++) items[i] = (first + i) / 7;
  Flags(flags[0]).FlagHeadsAndTails(got, tails, items, cub::Inequality());
  for (int i = 0, place = first; i < ITEMS; i++, place++)
    EXPECT(got[i] == (place % 7 == 0) && tails[i] == (place % 7 == 6 || place == TILE - 1));
  Flags(flags[1]).FlagHeads(
      got, items, [](int a, int b, int at) { return a < b && at > 7; }, 0);
  for (int i = 0; i < ITEMS; i++) EXPECT(got[i] == ((first + i) % 7 == 0 && first + i > 7));
}

CASE(histogram) {
  typedef cub::BlockHistogram<unsigned char, X, ITEMS, 128, cub::BLOCK_HISTO_ATOMIC, Y, Z>
      Histogram;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned counts[128];
  unsigned char items[ITEMS];
  take_items(items);
  for (unsigned char &bin : items) bin %= 128;
  Histogram(storage).Histogram(items, counts);
  __syncthreads();
  for (int bin = own_rank(); bin < 128; bin += THREADS) {
    unsigned want = 0;
    for (int place = 0; place < TILE; place++) want += (item(place) & 127) == bin;
    EXPECT(counts[bin] == want);
  }
}

// How many of the first `count` items come before the one from `origin`, in a stable sort by `key`.
template <class Key> __device__ __noinline__ int sorted_place(int origin, int count, Key key) {
  int place = 0;
  for (int other = 0; other < count; other++)
    place += key(other) < key(origin) || (key(other) == key(origin) && other < origin);
  return place;
}

// Each value is the place that its key came from.
CASE(radix_sort) {
  typedef cub::BlockRadixSort<int, X, ITEMS, int, 4, true, cub::BLOCK_SCAN_WARP_SCANS,
                              cudaSharedMemBankSizeFourByte, Y, Z>
      Integers;
  typedef cub::BlockRadixSort<float, X, ITEMS, int, 5, true, cub::BLOCK_SCAN_WARP_SCANS,
                              cudaSharedMemBankSizeFourByte, Y, Z>
      Floats;
  __shared__ union {
    Integers::TempStorage integers;
    Floats::TempStorage floats;
  } storage;
  int rank = own_rank(), first = rank * ITEMS, keys[ITEMS], origins[ITEMS];
  take_items(keys);
  for (int i = 0; i < ITEMS; i++) origins[i] = first + i;
  Integers(storage.integers).Sort(keys, origins);
  for (int i = 0; i < ITEMS; i++)
    EXPECT(keys[i] == item(origins[i]) &&
           sorted_place(origins[i], TILE, [](int at) { return item(at); }) == first + i);
  __syncthreads();

  take_items(keys);
  for (int i = 0; i < ITEMS; i++) origins[i] = first + i;
  Integers(storage.integers).Sort(keys, origins, 1, 7);
  for (int i = 0; i < ITEMS; i++)
    EXPECT(sorted_place(origins[i], TILE, [](int at) { return item(at) >> 1 & 63; }) == first + i);
  __syncthreads();

  // Zeros of either sign are among the keys.
  auto real = [](int at) { return float(item(at) / 16) * (at % 2 ? 0.25f : -0.25f); };
  float reals[ITEMS];
  for (int i = 0; i < ITEMS; i++) reals[i] = real(first + i), origins[i] = first + i;
  Floats(storage.floats).SortDescendingBlockedToStriped(reals, origins);
  for (int i = 0; i < ITEMS; i++)
    EXPECT(__float_as_int(reals[i]) == __float_as_int(real(origins[i])) &&
           sorted_place(origins[i], TILE, [=](int at) { return -real(at); }) == i * THREADS + rank);
}

// A block of 64.
CASE(merge_sort_and_halves) {
  typedef cub::BlockMergeSort<int, 64, ITEMS, int> Block;
  typedef cub::WarpMergeSort<int, ITEMS, 16> Warp;
  typedef cub::BlockRadixSort<__half, 64, 1> Halves;
  __shared__ Block::TempStorage block;
  __shared__ Warp::TempStorage warps[4];
  __shared__ Halves::TempStorage halves;
  int rank = own_rank(), first = rank * ITEMS, keys[ITEMS], origins[ITEMS];
  auto less = [](int a, int b) { return a < b; };
  take_items(keys);
  for (int i = 0; i < ITEMS; i++) origins[i] = first + i;
  Block(block).StableSort(keys, origins, less, 150, 1000);
  for (int i = 0; i < ITEMS && first + i < 150; i++)
    EXPECT(keys[i] == item(origins[i]) &&
           sorted_place(origins[i], 150, [](int at) { return item(at); }) == first + i);

  for (int i = 0; i < ITEMS; i++) keys[i] = (first + i) * 5 % 48;
  Warp(warps[rank / 16]).Sort(keys, less);
  for (int i = 0; i < ITEMS; i++) EXPECT(keys[i] == (first + i) % 48);

  __half key[1] = {__float2half(float(rank * 5 % 64 - 20))};
  Halves(halves).Sort(key);
  EXPECT(__half2float(key[0]) == rank - 20);
}
