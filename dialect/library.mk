# The C++ library, cooperative groups and the libraries over them.
DIALECT_FILES += \
	dialect/include/algorithm \
	dialect/include/array \
	dialect/include/bit \
	dialect/include/complex \
	dialect/include/functional \
	dialect/include/initializer_list \
	dialect/include/iterator \
	dialect/include/limits \
	dialect/include/numeric \
	dialect/include/optional \
	dialect/include/span \
	dialect/include/tuple \
	dialect/include/type_traits \
	dialect/include/utility \
	dialect/include/cub/cub.cuh \
	dialect/include/gpuplex/collective.h \
	dialect/include/gpuplex/cub/basics.h \
	dialect/include/gpuplex/cub/exchange.h \
	dialect/include/gpuplex/cub/histogram.h \
	dialect/include/gpuplex/cub/load_store.h \
	dialect/include/gpuplex/cub/neighbours.h \
	dialect/include/gpuplex/cub/reduce.h \
	dialect/include/gpuplex/cub/retired.h \
	dialect/include/gpuplex/cub/scan.h \
	dialect/include/gpuplex/cub/sort.h \
	dialect/include/gpuplex/groups/algorithms.h \
	dialect/include/gpuplex/groups/blocks.h \
	dialect/include/gpuplex/groups/coalesced.h \
	dialect/include/gpuplex/groups/tiles.h \
	dialect/include/gpuplex/host_only/chrono.h \
	dialect/include/gpuplex/host_only/cublas.h \
	dialect/include/gpuplex/host_only/cuda_libraries.h \
	dialect/include/gpuplex/host_only/everything.h \
	dialect/include/gpuplex/host_only/hip_libraries.h \
	dialect/include/gpuplex/host_only/library.h \
	dialect/include/gpuplex/host_only/map.h \
	dialect/include/gpuplex/host_only/pointers.h \
	dialect/include/gpuplex/host_only/posix.h \
	dialect/include/gpuplex/host_only/streams.h \
	dialect/include/gpuplex/host_only/string.h \
	dialect/include/gpuplex/host_only/thrust.h \
	dialect/include/gpuplex/host_only/time.h \
	dialect/include/gpuplex/host_only/vector.h \
	dialect/include/gpuplex/std/algorithm.h \
	dialect/include/gpuplex/std/array.h \
	dialect/include/gpuplex/std/bit.h \
	dialect/include/gpuplex/std/complex.h \
	dialect/include/gpuplex/std/config.h \
	dialect/include/gpuplex/std/functional.h \
	dialect/include/gpuplex/std/implicit.h \
	dialect/include/gpuplex/std/iterator.h \
	dialect/include/gpuplex/std/limits.h \
	dialect/include/gpuplex/std/minmax.h \
	dialect/include/gpuplex/std/numeric.h \
	dialect/include/gpuplex/std/optional.h \
	dialect/include/gpuplex/std/span.h \
	dialect/include/gpuplex/std/tuple.h \
	dialect/include/gpuplex/std/type_traits.h \
	dialect/include/gpuplex/std/utility.h \
	dialect/include/gpuplex/thrust.h \
	dialect/include/gpuplex/wmma/fragments.h \
	dialect/include/hip/hip_cooperative_groups.h \
	dialect/include/hipcub/hipcub.hpp \
	dialect/include/thrust/complex.h \
	dialect/include/thrust/swap.h
DIALECT_TOOLKIT_FILES += \
	dialect/include/cooperative_groups.h \
	dialect/include/cooperative_groups/memcpy_async.h \
	dialect/include/cooperative_groups/reduce.h \
	dialect/include/cooperative_groups/scan.h \
	dialect/include/cuda/barrier \
	dialect/include/cuda/cmath \
	dialect/include/cuda/functional \
	dialect/include/cuda/pipeline \
	dialect/include/cuda/std/algorithm \
	dialect/include/cuda/std/array \
	dialect/include/cuda/std/atomic \
	dialect/include/cuda/std/bit \
	dialect/include/cuda/std/cmath \
	dialect/include/cuda/std/complex \
	dialect/include/cuda/std/cstddef \
	dialect/include/cuda/std/cstdint \
	dialect/include/cuda/std/cstdlib \
	dialect/include/cuda/std/cstring \
	dialect/include/cuda/std/functional \
	dialect/include/cuda/std/initializer_list \
	dialect/include/cuda/std/iterator \
	dialect/include/cuda/std/limits \
	dialect/include/cuda/std/numeric \
	dialect/include/cuda/std/optional \
	dialect/include/cuda/std/span \
	dialect/include/cuda/std/tuple \
	dialect/include/cuda/std/type_traits \
	dialect/include/cuda/std/utility \
	dialect/include/cuda_pipeline.h \
	dialect/include/mma.h

# The other names of those headers.
DIALECT_TOOLKIT_ALIASES += \
	cuda/atomic=cuda/std/atomic \
	cuda/latch=cuda/barrier cuda/std/barrier=cuda/barrier cuda/std/latch=cuda/barrier \
	cuda/type_traits=cuda/std/type_traits \
	cuda/utility=cuda/std/utility \
	cuda/std/cassert=cassert \
	cuda/std/cfloat=cfloat \
	cuda/std/climits=climits \
	cuda_pipeline_primitives.h=cuda_pipeline.h cuda_awbarrier_primitives.h=cuda_pipeline.h \
	cub/config.cuh=gpuplex/cub/basics.h cub/version.cuh=gpuplex/cub/basics.h \
	cub/util_arch.cuh=gpuplex/cub/basics.h cub/util_macro.cuh=gpuplex/cub/basics.h \
	cub/util_math.cuh=gpuplex/cub/basics.h cub/util_ptx.cuh=gpuplex/cub/basics.h \
	cub/util_type.cuh=gpuplex/cub/basics.h cub/thread/thread_load.cuh=gpuplex/cub/basics.h \
	cub/thread/thread_operators.cuh=gpuplex/cub/basics.h \
	cub/thread/thread_reduce.cuh=gpuplex/cub/basics.h \
	cub/thread/thread_store.cuh=gpuplex/cub/basics.h \
	cub/iterator/cache_modified_input_iterator.cuh=gpuplex/cub/basics.h \
	cub/block/block_exchange.cuh=gpuplex/cub/exchange.h \
	cub/block/block_shuffle.cuh=gpuplex/cub/exchange.h \
	cub/warp/warp_exchange.cuh=gpuplex/cub/exchange.h \
	cub/block/block_histogram.cuh=gpuplex/cub/histogram.h \
	cub/block/block_load.cuh=gpuplex/cub/load_store.h \
	cub/block/block_store.cuh=gpuplex/cub/load_store.h \
	cub/warp/warp_load.cuh=gpuplex/cub/load_store.h \
	cub/warp/warp_store.cuh=gpuplex/cub/load_store.h \
	cub/block/block_adjacent_difference.cuh=gpuplex/cub/neighbours.h \
	cub/block/block_discontinuity.cuh=gpuplex/cub/neighbours.h \
	cub/block/block_reduce.cuh=gpuplex/cub/reduce.h \
	cub/warp/warp_reduce.cuh=gpuplex/cub/reduce.h \
	cub/iterator/constant_input_iterator.cuh=gpuplex/cub/retired.h \
	cub/iterator/counting_input_iterator.cuh=gpuplex/cub/retired.h \
	cub/iterator/transform_input_iterator.cuh=gpuplex/cub/retired.h \
	cub/block/block_scan.cuh=gpuplex/cub/scan.h cub/warp/warp_scan.cuh=gpuplex/cub/scan.h \
	cub/block/block_merge_sort.cuh=gpuplex/cub/sort.h \
	cub/block/block_radix_sort.cuh=gpuplex/cub/sort.h \
	cub/warp/warp_merge_sort.cuh=gpuplex/cub/sort.h \
	thrust/functional.h=gpuplex/thrust.h thrust/pair.h=gpuplex/thrust.h \
	thrust/tuple.h=gpuplex/thrust.h
DIALECT_ALIASES += \
	new=gpuplex/c/basics.h \
	ccomplex=complex complex.h=complex ctgmath=complex tgmath.h=complex \
	hipcub/block/block_adjacent_difference.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_discontinuity.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_exchange.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_histogram.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_load.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_merge_sort.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_radix_sort.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_reduce.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_scan.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_shuffle.hpp=hipcub/hipcub.hpp \
	hipcub/block/block_store.hpp=hipcub/hipcub.hpp \
	hipcub/warp/warp_exchange.hpp=hipcub/hipcub.hpp \
	hipcub/warp/warp_load.hpp=hipcub/hipcub.hpp \
	hipcub/warp/warp_merge_sort.hpp=hipcub/hipcub.hpp \
	hipcub/warp/warp_reduce.hpp=hipcub/hipcub.hpp hipcub/warp/warp_scan.hpp=hipcub/hipcub.hpp \
	hipcub/warp/warp_store.hpp=hipcub/hipcub.hpp hipcub/util_type.hpp=hipcub/hipcub.hpp \
	hipcub/util_ptx.hpp=hipcub/hipcub.hpp

# Headers for host code, which a kernel file may include all the same.
DIALECT_ALIASES += \
	chrono=gpuplex/host_only/chrono.h thread=gpuplex/host_only/chrono.h \
	map=gpuplex/host_only/map.h unordered_map=gpuplex/host_only/map.h \
	memory=gpuplex/host_only/pointers.h \
	vector=gpuplex/host_only/vector.h queue=gpuplex/host_only/vector.h \
	random=gpuplex/host_only/vector.h \
	string=gpuplex/host_only/string.h bitset=gpuplex/host_only/string.h \
	locale=gpuplex/host_only/string.h stdexcept=gpuplex/host_only/string.h \
	system_error=gpuplex/host_only/string.h \
	filesystem=gpuplex/host_only/streams.h fstream=gpuplex/host_only/streams.h \
	iomanip=gpuplex/host_only/streams.h ios=gpuplex/host_only/streams.h \
	iosfwd=gpuplex/host_only/streams.h iostream=gpuplex/host_only/streams.h \
	istream=gpuplex/host_only/streams.h ostream=gpuplex/host_only/streams.h \
	regex=gpuplex/host_only/streams.h sstream=gpuplex/host_only/streams.h \
	streambuf=gpuplex/host_only/streams.h strstream=gpuplex/host_only/streams.h \
	syncstream=gpuplex/host_only/streams.h \
	any=gpuplex/host_only/library.h atomic=gpuplex/host_only/library.h \
	barrier=gpuplex/host_only/library.h charconv=gpuplex/host_only/library.h \
	codecvt=gpuplex/host_only/library.h compare=gpuplex/host_only/library.h \
	concepts=gpuplex/host_only/library.h condition_variable=gpuplex/host_only/library.h \
	coroutine=gpuplex/host_only/library.h cxxabi.h=gpuplex/host_only/library.h \
	deque=gpuplex/host_only/library.h exception=gpuplex/host_only/library.h \
	execution=gpuplex/host_only/library.h format=gpuplex/host_only/library.h \
	forward_list=gpuplex/host_only/library.h future=gpuplex/host_only/library.h \
	latch=gpuplex/host_only/library.h list=gpuplex/host_only/library.h \
	memory_resource=gpuplex/host_only/library.h mutex=gpuplex/host_only/library.h \
	numbers=gpuplex/host_only/library.h ranges=gpuplex/host_only/library.h \
	ratio=gpuplex/host_only/library.h scoped_allocator=gpuplex/host_only/library.h \
	semaphore=gpuplex/host_only/library.h set=gpuplex/host_only/library.h \
	shared_mutex=gpuplex/host_only/library.h source_location=gpuplex/host_only/library.h \
	stack=gpuplex/host_only/library.h stop_token=gpuplex/host_only/library.h \
	string_view=gpuplex/host_only/library.h typeindex=gpuplex/host_only/library.h \
	typeinfo=gpuplex/host_only/library.h unordered_set=gpuplex/host_only/library.h \
	valarray=gpuplex/host_only/library.h variant=gpuplex/host_only/library.h \
	version=gpuplex/host_only/library.h \
	bits/stdc++.h=gpuplex/host_only/everything.h \
	ctime=gpuplex/host_only/time.h time.h=gpuplex/host_only/time.h \
	sys/time.h=gpuplex/host_only/time.h sys/timeb.h=gpuplex/host_only/time.h \
	sys/times.h=gpuplex/host_only/time.h \
	aio.h=gpuplex/host_only/posix.h alloca.h=gpuplex/host_only/posix.h \
	arpa/inet.h=gpuplex/host_only/posix.h byteswap.h=gpuplex/host_only/posix.h \
	cctype=gpuplex/host_only/posix.h cerrno=gpuplex/host_only/posix.h \
	cfenv=gpuplex/host_only/posix.h ciso646=gpuplex/host_only/posix.h \
	clocale=gpuplex/host_only/posix.h cpuid.h=gpuplex/host_only/posix.h \
	csetjmp=gpuplex/host_only/posix.h csignal=gpuplex/host_only/posix.h \
	cstdalign=gpuplex/host_only/posix.h cstdarg=gpuplex/host_only/posix.h \
	ctype.h=gpuplex/host_only/posix.h cuchar=gpuplex/host_only/posix.h \
	cwchar=gpuplex/host_only/posix.h cwctype=gpuplex/host_only/posix.h \
	dirent.h=gpuplex/host_only/posix.h dlfcn.h=gpuplex/host_only/posix.h \
	elf.h=gpuplex/host_only/posix.h emmintrin.h=gpuplex/host_only/posix.h \
	endian.h=gpuplex/host_only/posix.h err.h=gpuplex/host_only/posix.h \
	errno.h=gpuplex/host_only/posix.h error.h=gpuplex/host_only/posix.h \
	execinfo.h=gpuplex/host_only/posix.h fcntl.h=gpuplex/host_only/posix.h \
	features.h=gpuplex/host_only/posix.h fenv.h=gpuplex/host_only/posix.h \
	fnmatch.h=gpuplex/host_only/posix.h ftw.h=gpuplex/host_only/posix.h \
	getopt.h=gpuplex/host_only/posix.h glob.h=gpuplex/host_only/posix.h \
	grp.h=gpuplex/host_only/posix.h iconv.h=gpuplex/host_only/posix.h \
	ifaddrs.h=gpuplex/host_only/posix.h immintrin.h=gpuplex/host_only/posix.h \
	iso646.h=gpuplex/host_only/posix.h langinfo.h=gpuplex/host_only/posix.h \
	libgen.h=gpuplex/host_only/posix.h linux/limits.h=gpuplex/host_only/posix.h \
	locale.h=gpuplex/host_only/posix.h malloc.h=gpuplex/host_only/posix.h \
	memory.h=gpuplex/host_only/posix.h mm_malloc.h=gpuplex/host_only/posix.h \
	mmintrin.h=gpuplex/host_only/posix.h mpi.h=gpuplex/host_only/posix.h \
	mqueue.h=gpuplex/host_only/posix.h net/if.h=gpuplex/host_only/posix.h \
	netdb.h=gpuplex/host_only/posix.h netinet/in.h=gpuplex/host_only/posix.h \
	netinet/ip.h=gpuplex/host_only/posix.h netinet/tcp.h=gpuplex/host_only/posix.h \
	nmmintrin.h=gpuplex/host_only/posix.h numa.h=gpuplex/host_only/posix.h \
	omp.h=gpuplex/host_only/posix.h openacc.h=gpuplex/host_only/posix.h \
	pmmintrin.h=gpuplex/host_only/posix.h poll.h=gpuplex/host_only/posix.h \
	pthread.h=gpuplex/host_only/posix.h pwd.h=gpuplex/host_only/posix.h \
	regex.h=gpuplex/host_only/posix.h sched.h=gpuplex/host_only/posix.h \
	search.h=gpuplex/host_only/posix.h semaphore.h=gpuplex/host_only/posix.h \
	setjmp.h=gpuplex/host_only/posix.h signal.h=gpuplex/host_only/posix.h \
	smmintrin.h=gpuplex/host_only/posix.h spawn.h=gpuplex/host_only/posix.h \
	stdalign.h=gpuplex/host_only/posix.h stdarg.h=gpuplex/host_only/posix.h \
	strings.h=gpuplex/host_only/posix.h sys/cdefs.h=gpuplex/host_only/posix.h \
	sys/errno.h=gpuplex/host_only/posix.h sys/fcntl.h=gpuplex/host_only/posix.h \
	sys/file.h=gpuplex/host_only/posix.h sys/io.h=gpuplex/host_only/posix.h \
	sys/ioctl.h=gpuplex/host_only/posix.h sys/ipc.h=gpuplex/host_only/posix.h \
	sys/mman.h=gpuplex/host_only/posix.h sys/msg.h=gpuplex/host_only/posix.h \
	sys/param.h=gpuplex/host_only/posix.h sys/poll.h=gpuplex/host_only/posix.h \
	sys/prctl.h=gpuplex/host_only/posix.h sys/resource.h=gpuplex/host_only/posix.h \
	sys/select.h=gpuplex/host_only/posix.h sys/sem.h=gpuplex/host_only/posix.h \
	sys/shm.h=gpuplex/host_only/posix.h sys/signal.h=gpuplex/host_only/posix.h \
	sys/socket.h=gpuplex/host_only/posix.h sys/stat.h=gpuplex/host_only/posix.h \
	sys/statvfs.h=gpuplex/host_only/posix.h sys/syscall.h=gpuplex/host_only/posix.h \
	sys/sysinfo.h=gpuplex/host_only/posix.h sys/types.h=gpuplex/host_only/posix.h \
	sys/uio.h=gpuplex/host_only/posix.h sys/un.h=gpuplex/host_only/posix.h \
	sys/unistd.h=gpuplex/host_only/posix.h sys/utsname.h=gpuplex/host_only/posix.h \
	sys/vfs.h=gpuplex/host_only/posix.h sys/wait.h=gpuplex/host_only/posix.h \
	sysexits.h=gpuplex/host_only/posix.h syslog.h=gpuplex/host_only/posix.h \
	termios.h=gpuplex/host_only/posix.h tmmintrin.h=gpuplex/host_only/posix.h \
	uchar.h=gpuplex/host_only/posix.h unistd.h=gpuplex/host_only/posix.h \
	utime.h=gpuplex/host_only/posix.h wchar.h=gpuplex/host_only/posix.h \
	wctype.h=gpuplex/host_only/posix.h wordexp.h=gpuplex/host_only/posix.h \
	x86intrin.h=gpuplex/host_only/posix.h xmmintrin.h=gpuplex/host_only/posix.h \
	cublas.h=gpuplex/host_only/cublas.h cublas_api.h=gpuplex/host_only/cublas.h \
	cublas_v2.h=gpuplex/host_only/cublas.h cublasLt.h=gpuplex/host_only/cublas.h \
	cuda_profiler_api.h=gpuplex/host_only/cuda_libraries.h \
	cudnn.h=gpuplex/host_only/cuda_libraries.h cufft.h=gpuplex/host_only/cuda_libraries.h \
	cufftXt.h=gpuplex/host_only/cuda_libraries.h \
	cusolverDn.h=gpuplex/host_only/cuda_libraries.h \
	cusolverSp.h=gpuplex/host_only/cuda_libraries.h \
	cusparse.h=gpuplex/host_only/cuda_libraries.h \
	cusparse_v2.h=gpuplex/host_only/cuda_libraries.h nccl.h=gpuplex/host_only/cuda_libraries.h \
	nvToolsExt.h=gpuplex/host_only/cuda_libraries.h nvml.h=gpuplex/host_only/cuda_libraries.h \
	nvtx3/nvToolsExt.h=gpuplex/host_only/cuda_libraries.h \
	nvtx3/nvToolsExtCudaRt.h=gpuplex/host_only/cuda_libraries.h \
	hipblas/hipblas.h=gpuplex/host_only/hip_libraries.h \
	hipblaslt/hipblaslt.h=gpuplex/host_only/hip_libraries.h \
	hipfft/hipfft.h=gpuplex/host_only/hip_libraries.h \
	hipsolver/hipsolver.h=gpuplex/host_only/hip_libraries.h \
	hipsparse/hipsparse.h=gpuplex/host_only/hip_libraries.h \
	rccl/rccl.h=gpuplex/host_only/hip_libraries.h \
	rocblas/rocblas.h=gpuplex/host_only/hip_libraries.h \
	cub/device/device_histogram.cuh=cub/cub.cuh cub/device/device_merge_sort.cuh=cub/cub.cuh \
	cub/device/device_partition.cuh=cub/cub.cuh cub/device/device_radix_sort.cuh=cub/cub.cuh \
	cub/device/device_reduce.cuh=cub/cub.cuh \
	cub/device/device_run_length_encode.cuh=cub/cub.cuh cub/device/device_scan.cuh=cub/cub.cuh \
	cub/device/device_segmented_radix_sort.cuh=cub/cub.cuh \
	cub/device/device_segmented_reduce.cuh=cub/cub.cuh \
	cub/device/device_segmented_sort.cuh=cub/cub.cuh cub/device/device_select.cuh=cub/cub.cuh \
	cub/util_allocator.cuh=cub/cub.cuh \
	thrust/adjacent_difference.h=gpuplex/host_only/thrust.h \
	thrust/binary_search.h=gpuplex/host_only/thrust.h thrust/copy.h=gpuplex/host_only/thrust.h \
	thrust/count.h=gpuplex/host_only/thrust.h thrust/device_free.h=gpuplex/host_only/thrust.h \
	thrust/device_malloc.h=gpuplex/host_only/thrust.h \
	thrust/device_ptr.h=gpuplex/host_only/thrust.h \
	thrust/device_vector.h=gpuplex/host_only/thrust.h \
	thrust/equal.h=gpuplex/host_only/thrust.h \
	thrust/execution_policy.h=gpuplex/host_only/thrust.h \
	thrust/extrema.h=gpuplex/host_only/thrust.h thrust/fill.h=gpuplex/host_only/thrust.h \
	thrust/find.h=gpuplex/host_only/thrust.h thrust/for_each.h=gpuplex/host_only/thrust.h \
	thrust/gather.h=gpuplex/host_only/thrust.h thrust/generate.h=gpuplex/host_only/thrust.h \
	thrust/host_vector.h=gpuplex/host_only/thrust.h \
	thrust/inner_product.h=gpuplex/host_only/thrust.h \
	thrust/logical.h=gpuplex/host_only/thrust.h thrust/merge.h=gpuplex/host_only/thrust.h \
	thrust/partition.h=gpuplex/host_only/thrust.h thrust/random.h=gpuplex/host_only/thrust.h \
	thrust/reduce.h=gpuplex/host_only/thrust.h thrust/remove.h=gpuplex/host_only/thrust.h \
	thrust/replace.h=gpuplex/host_only/thrust.h thrust/reverse.h=gpuplex/host_only/thrust.h \
	thrust/scan.h=gpuplex/host_only/thrust.h thrust/scatter.h=gpuplex/host_only/thrust.h \
	thrust/sequence.h=gpuplex/host_only/thrust.h \
	thrust/set_operations.h=gpuplex/host_only/thrust.h \
	thrust/shuffle.h=gpuplex/host_only/thrust.h thrust/sort.h=gpuplex/host_only/thrust.h \
	thrust/transform.h=gpuplex/host_only/thrust.h \
	thrust/transform_reduce.h=gpuplex/host_only/thrust.h \
	thrust/transform_scan.h=gpuplex/host_only/thrust.h \
	thrust/unique.h=gpuplex/host_only/thrust.h \
	thrust/iterator/constant_iterator.h=gpuplex/host_only/thrust.h \
	thrust/iterator/permutation_iterator.h=gpuplex/host_only/thrust.h \
	thrust/iterator/transform_iterator.h=gpuplex/host_only/thrust.h \
	thrust/iterator/zip_iterator.h=gpuplex/host_only/thrust.h
DIALECT_TOOLKIT_ALIASES += \
	curand.h=gpuplex/host_only/cuda_libraries.h \
	thrust/iterator/counting_iterator.h=gpuplex/host_only/thrust.h \
	thrust/iterator/discard_iterator.h=gpuplex/host_only/thrust.h

C_TESTS += t/dialect/cub.t t/dialect/groups.t t/dialect/library.t t/dialect/wmma.t
LIBRARY_SUPPORT = t/dialect/variants.c t/dialect/variants.h $(DIALECT_SUPPORT)
t_dialect_cub_t_SOURCES = t/dialect/cub.c $(LIBRARY_SUPPORT)
t_dialect_groups_t_SOURCES = t/dialect/groups.c $(LIBRARY_SUPPORT)
t_dialect_library_t_SOURCES = t/dialect/library.c $(LIBRARY_SUPPORT)
t_dialect_wmma_t_SOURCES = t/dialect/wmma.c $(LIBRARY_SUPPORT)
