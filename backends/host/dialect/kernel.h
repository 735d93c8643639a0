/* The entry points that the plugin asks for, after each kernel's definition. */
namespace gpx_host {

template <size_t... I> struct indices {};
template <size_t N, size_t... I> struct count_to : count_to<N - 1, N - 1, I...> {};
template <size_t... I> struct count_to<0, I...> { typedef indices<I...> type; };

/* A gpx_arg_kind. */
template <class T> struct kind_of { static constexpr unsigned value = __is_enum(T) ? 2 : 0; };
template <class T> struct kind_of<T *> { static constexpr unsigned value = 1; };
#define GPX_KIND_(T, kind)                                                                         \
  template <> struct kind_of<T> { static constexpr unsigned value = kind; };
#define GPX_INTEGER_KINDS_(T) GPX_KIND_(signed T, 2) GPX_KIND_(unsigned T, 2)
GPX_KIND_(decltype(nullptr), 1)
GPX_KIND_(bool, 2)
GPX_KIND_(char, 2)
GPX_KIND_(wchar_t, 2)
GPX_KIND_(char16_t, 2)
GPX_KIND_(char32_t, 2)
GPX_INTEGER_KINDS_(char)
GPX_INTEGER_KINDS_(short)
GPX_INTEGER_KINDS_(int)
GPX_INTEGER_KINDS_(long)
GPX_INTEGER_KINDS_(long long)
GPX_KIND_(float, 4)
GPX_KIND_(double, 4)
#undef GPX_INTEGER_KINDS_
#undef GPX_KIND_

constexpr unsigned max_block_threads(u64 threads = GPX_HOST_MAX_BLOCK_THREADS, u64 = 0, u64 = 0) {
  return static_cast<unsigned>(threads);
}

template <class = void> void prepare(gpx_host_work *w) {
  work = w;
  stack_limit = w->stack_limit;
  GPX_SET_(gridDim, w->grid[0], w->grid[1], w->grid[2]);
  GPX_SET_(blockDim, w->block[0], w->block[1], w->block[2]);
}

__GPX_BUILTIN void enter_block(const gpx_host_work *w, bool in_sweep) {
  innermost = nullptr;
  sweeping = in_sweep;
  GPX_SET_(blockIdx, w->block_index[0], w->block_index[1], w->block_index[2]);
}

constexpr unsigned extent(unsigned size) { return (size - 1) % GPX_HOST_MAX_BLOCK_THREADS + 1; }

template <class Indices, class... Params> struct signature;
template <size_t... I, class... Params> struct signature<indices<I...>, Params...> {
  typedef void (*kernel)(Params...);
  typedef void (*entry)(gpx_host_work *);

  /* Laid out as gpx_host_entries. */
  struct entries {
    kernel function;
    entry prepare, thread, sweep;
    u64 param_count;
    gpx_host_param params[sizeof...(Params) + 1];
  };

  template <kernel K> static void thread(gpx_host_work *w) {
    enter_block(w, false);
    enter_thread(w->thread_index[0], w->thread_index[1], w->thread_index[2]);
    kernel hidden = K; /* inlining it would only add to the time to compile */
    __asm__("" : "+r"(hidden));
    hidden(*static_cast<Params *>(w->args[I])...);
  }

  /* The remainders change no value. They show the compiler that each loop runs and that no index
   * wraps around, without which it would not vectorise. */
  template <kernel K> static __GPX_INLINE void sweep_with(gpx_host_work *w, Params... args) {
    enter_block(w, true);
    const int width = int(extent(w->block[0]));
    const unsigned height = extent(w->block[1]), depth = extent(w->block[2]), end = w->sweep_end;
    blockDim.x = unsigned(width);
    for (unsigned block = w->block_index[0]; block < end; block++) {
      blockIdx.x = block % GPX_HOST_SWEEP_BLOCKS;
      const int first = int(blockIdx.x) * width;
      for (unsigned z = 0; z < depth; z++)
        for (unsigned y = 0; y < height; y++)
          for (int x = first; x < first + width; x++) {
            GPX_SET_(threadIdx, unsigned(x - first), y, z);
            global_x = x;
            K(args...);
            if (!sweeping) return;
          }
    }
  }

  template <kernel K> __attribute__((flatten)) static void sweep(gpx_host_work *w) {
    sweep_with<K>(w, *static_cast<Params *>(w->args[I])...);
  }

  template <kernel K> static constexpr entries without_sweep(entry sweep_entry = nullptr) {
    return {K,
            prepare<>,
            thread<K>,
            sweep_entry,
            sizeof...(Params),
            {{sizeof(Params), kind_of<Params>::value, alignof(Params)}...}};
  }
  template <kernel K> static constexpr entries with_sweep() { return without_sweep<K>(sweep<K>); }
};

template <class... Params>
signature<typename count_to<sizeof...(Params)>::type, Params...> signature_of(void (*)(Params...));

} // namespace gpx_host
