EXTRA_DIST += examples/mpi/heat.c examples/mpi/heat.cu examples/mpi/ring.cu
CLEANFILES += examples/mpi/heat
if HAVE_MPI
# Only this program is built with MPI's compiler, so the library never links MPI.
check_DATA = examples/mpi/heat
examples/mpi/heat: examples/mpi/heat.c libgpuplex.la
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(MPICC) -I$(srcdir)/include $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
		$(srcdir)/examples/mpi/heat.c -L.libs -Wl,-rpath,'$(abs_builddir)/.libs' $(LDFLAGS) -lgpuplex -o $@
endif
