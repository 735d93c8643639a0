/* Reads the command line by one table. An option that is not in it is an error. */
#include "frontends/cuda/cc/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontends/cuda/cc/system.h"
#include "frontends/cuda/cc/words.h"

typedef enum form {
  FLAG,   /* the word alone */
  VALUE,  /* NAME VALUE or NAME=VALUE */
  JOINED, /* those, or NAMEVALUE */
  PREFIX  /* any word that starts so; the value is the whole word */
} form;

/* An option as it was given. */
typedef struct given {
  const struct rule *rule;
  const char *name, *value;
  bool is_for_host_only; /* it came through -Xcompiler */
} given;

typedef struct rule {
  const char *names; /* separated by blanks */
  form form;
  gpx_status (*apply)(cc_options *options, given option); /* NULL: it changes nothing here */
  const char *text;                                       /* these two are for `apply` */
  size_t number;
} rule;

static gpx_status parse(cc_options *options, const gpxi_strings *words, bool is_for_host_only);

#define FIELD(name) offsetof(cc_options, name)
static void *field_of(cc_options *options, given option) {
  return (char *)options + option.rule->number;
}

static bool is_among(const char *word, const char *list) {
  size_t length = strlen(word);
  for (const char *at = list; length && (at = strstr(at, word)); at++)
    if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}

static gpx_status set_goal(cc_options *options, given option) {
  options->goal = GPXI_MAX(options->goal, (cc_goal)option.rule->number);
  if (option.rule->text) options->dependencies = option.rule->text;
  return GPX_OK;
}

static gpx_status compile_relocatable(cc_options *options, given option) {
  options->relocatable = true;
  return set_goal(options, option);
}

static gpx_status set_text(cc_options *options, given option) {
  const char *text = option.rule->text ? option.rule->text : option.value;
  *(const char **)field_of(options, option) = cc_text("%s", text);
  return GPX_OK;
}

static gpx_status set_flag(cc_options *options, given option) {
  *(bool *)field_of(options, option) = true;
  return GPX_OK;
}

static gpx_status debug_kernels(cc_options *options, given option) {
  options->line_info = true;
  return set_flag(options, option);
}

/* The rule's text is the value that means yes. An option with no value may have a -fno- form. */
static gpx_status read_switch(given option, bool *is_on) {
  *is_on = option.value ? strcmp(option.value, option.rule->text) == 0
                        : !gpxi_starts_with(option.name, "-fno-");
  if (!option.value || is_among(option.value, "true false")) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s takes true or false, not \"%s\"", option.name,
                  option.value);
}

static gpx_status set_switch(cc_options *options, given option) {
  return read_switch(option, field_of(options, option));
}

static gpx_status set_choice(cc_options *options, given option) {
  bool is_on;
  GPXI_TRY(read_switch(option, &is_on));
  *(cc_choice *)field_of(options, option) = is_on ? CC_YES : CC_NO;
  return GPX_OK;
}

static gpx_status choose_rounding(cc_options *options, given option) {
  options->approximate_division = options->approximate_root =
      gpxi_starts_with(option.name, "-fno-") ? CC_YES : CC_NO;
  return GPX_OK;
}

/* Adds the rule's text, if it has one, and then the option's value to a list. */
static gpx_status pass_on(cc_options *options, given option) {
  gpxi_strings *list = field_of(options, option);
  if (option.rule->text) gpxi_strings_add(list, option.rule->text);
  if (option.value) gpxi_strings_add(list, option.value);
  else if (!option.rule->text) gpxi_strings_add(list, option.name);
  return gpxi_strings_status(list);
}

/* What came through -Xcompiler is one word, which macros.h leaves as it is. */
static gpx_status add_macro(cc_options *options, given option) {
  if (!option.is_for_host_only) return pass_on(options, option);
  gpxi_strings_addf(&options->shared, "%s%s", option.rule->text, option.value);
  return GPX_OK;
}

/* Calls `apply` for each item of a value with commas. */
static gpx_status for_each_item(cc_options *options, given option,
                                gpx_status (*apply)(cc_options *, given)) {
  gpxi_strings items = {0};
  gpxi_strings_split(&items, option.value, ',');
  gpx_status status = gpxi_strings_status(&items);
  for (size_t i = 0; i < items.count && status == GPX_OK; i++) {
    option.value = items.items[i];
    status = apply(options, option);
  }
  gpxi_strings_free(&items);
  return status;
}

/* nvcc takes a list of paths, but a comma may also be part of one. */
static gpx_status for_each_path(cc_options *options, given option,
                                gpx_status (*apply)(cc_options *, given)) {
  bool is_list = strchr(option.value, ',') && access(option.value, F_OK) != 0;
  return is_list ? for_each_item(options, option, apply) : apply(options, option);
}

static gpx_status add_input(cc_options *options, const char *word, cc_language language) {
  GPXI_TRY(gpxi_reserve(&options->inputs, &options->input_capacity, options->input_count + 1,
                        sizeof *options->inputs));
  options->inputs[options->input_count++] = (cc_input){cc_text("%s", word), language, NULL};
  return GPX_OK;
}

static gpx_status add_file(cc_options *options, const char *path) {
  const char *dot = strrchr(path, '.'), *ending = dot ? dot + 1 : "";
  bool is_compiled = is_among(ending, "o obj a so lib") || strstr(path, ".so.");
  cc_language language = is_compiled                                   ? CC_FOR_LINKER
                         : options->forced_language                    ? options->forced_language
                         : is_among(ending, "cu")                      ? CC_CUDA
                         : is_among(ending, "hip")                     ? CC_HIP
                         : is_among(ending, "c")                       ? CC_C
                         : is_among(ending, "cc cpp cxx c++ cp C CPP") ? CC_CXX
                         : is_among(ending, "s S")                     ? CC_ASSEMBLY
                                                                       : CC_FOR_LINKER;
  if (is_among(ending, "ptx cubin fatbin hsaco"))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "%s is compiled for one vendor: give its source", path);
  return add_input(options, path, language);
}

static gpx_status force_language(cc_options *options, given option) {
  static const char *const names[] = {
      [CC_FOR_LINKER] = "none", [CC_LINKER_OPTION] = "", [CC_C] = "c",    [CC_CXX] = "c++",
      [CC_ASSEMBLY] = "",       [CC_CUDA] = "cu cuda",   [CC_HIP] = "hip"};
  size_t i = 0;
  while (i < GPXI_COUNT(names) && !is_among(option.value, names[i])) i++;
  if (i == GPXI_COUNT(names))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "-x takes cu, hip, c++, c or none, not \"%s\"",
                    option.value);
  options->forced_language = (cc_language)i;
  /* nvcc's -x cu also holds for the files before it. */
  for (size_t j = 0; j < options->input_count && strcmp(option.value, "cu") == 0; j++)
    if (is_among(names[options->inputs[j].language], "c c++"))
      options->inputs[j].language = CC_CUDA;
  return GPX_OK;
}

static gpx_status set_standard(cc_options *options, given option) {
  const char *name = cc_text("%s", option.value);
  if (strstr(name, "++")) options->standard = name;
  else options->c_standard = name;
  return GPX_OK;
}

/* A folder with a vendor's headers goes behind ours, which serve or refuse each of them. It may be
 * a prefix that holds other things too. */
static gpx_status add_include_folder(cc_options *options, given option) {
  static const char *const signs[] = {"crt/host_config.h", "hip/amd_detail", "cuda/std/__cccl"};
  for (size_t i = 0; i < GPXI_COUNT(signs); i++) {
    if (access(cc_text("%s/%s", option.value, signs[i]), F_OK) != 0) continue;
    gpxi_strings_addf(&options->shared, "-idirafter%s", option.value);
    return GPX_OK;
  }
  return pass_on(options, option);
}

static gpx_status add_include_folders(cc_options *options, given option) {
  return for_each_path(options, option, add_include_folder);
}

static gpx_status add_includes(cc_options *options, given option) {
  return for_each_path(options, option, pass_on);
}

/* Makefiles list libraries that they do not use, so one that gpuplex lacks is only left out. The
 * vendor's own could not work on gpuplex's streams. */
static gpx_status add_library(cc_options *options, given option) {
  const char *name = option.value;
  static const char ours[] = "cudart cudadevrt culibos cublas nvToolsExt amdhip64 hipblas roctx64";
  static const char lacked[] =
      "cublasLt cuda cudnn cufft cufftw cufile cupti curand cusolver cusparse cusparseLt cutensor "
      "nccl nppc nppi npps nvidia-ml nvjpeg nvJitLink nvrtc hipblaslt hipfft hiprand hiprtc "
      "hipsolver hipsparse MIOpen rccl rocblas rocfft rocrand rocsolver rocsparse";
  int length = (int)(strlen(name) - (gpxi_ends_with(name, "_static") ? strlen("_static") : 0));
  const char *library = cc_text("%.*s", length, name);
  if (is_among(library, "gomp omp")) options->links_openmp = true;
  else if (is_among(library, lacked)) gpxi_strings_add(&options->lacked_libraries, name);
  else if (!is_among(library, ours))
    return add_input(options, cc_text("-l%s", name), CC_LINKER_OPTION);
  return GPX_OK;
}

static gpx_status add_libraries(cc_options *options, given option) {
  return for_each_item(options, option, add_library);
}

static gpx_status add_link_option(cc_options *options, given option) {
  if (option.rule->text) GPXI_TRY(add_input(options, option.rule->text, CC_LINKER_OPTION));
  return add_input(options, option.value ? option.value : option.name, CC_LINKER_OPTION);
}

static gpx_status add_library_folders(cc_options *options, given option) {
  return for_each_path(options, option, add_link_option);
}

/* Blanks separate options, as under nvcc, except in a path. */
static gpx_status add_linker_words(cc_options *options, given option) {
  gpxi_strings words = {0};
  if (*option.value == '/' || gpxi_starts_with(option.value, "-rpath=") ||
      gpxi_starts_with(option.value, "-rpath,"))
    gpxi_strings_add(&words, option.value);
  else cc_split_words(&words, option.value);
  gpx_status status = gpxi_strings_status(&words);
  for (size_t i = 0; i < words.count && status == GPX_OK; i++)
    status = add_input(options, cc_text("-Wl,%s", words.items[i]), CC_LINKER_OPTION);
  gpxi_strings_free(&words);
  return status;
}

static gpx_status add_host_words(cc_options *options, given option) {
  gpxi_strings words = {0};
  cc_split_options(&words, option.value);
  gpx_status status = parse(options, &words, true);
  gpxi_strings_free(&words);
  return status;
}

/* The other targets, and the driver when it compiles the PTX, never see ptxas's options. */
static gpx_status add_ptxas_words(cc_options *options, given option) {
  if (strstr(option.value, "fmad") && strstr(option.value, "false")) options->no_contract = true;
  cc_split_options(&options->ptxas, option.value);
  return gpxi_strings_status(&options->ptxas);
}

static gpx_status add_targets(cc_options *options, given option) {
  gpxi_strings_split(&options->targets, option.value, ',');
  return *option.value ? GPX_OK : gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "--target needs a value");
}

/* Of "arch=compute_80,code=sm_86", the first part says what the source is compiled as. */
static gpx_status add_nvidia_architecture(cc_options *options, given option) {
  const char *name = strstr(option.value, "arch=");
  name = name ? name + strlen("arch=") : option.value;
  name += strspn(name, "\"'");
  if (is_among(name, "all all-major")) {
    gpxi_strings_split(&options->architectures, "cuda:sm_75 cuda:sm_80 cuda:sm_90", ' ');
    return GPX_OK;
  }
  bool is_virtual = gpxi_starts_with(name, "compute_");
  if (is_virtual) name += strlen("compute_");
  gpxi_strings_addf(&options->architectures, "cuda:%s%.*s", is_virtual ? "sm_" : "",
                    (int)strcspn(name, ",\"'"), name);
  return GPX_OK;
}

static gpx_status add_offload_architectures(cc_options *options, given option) {
  for (const char *rest = option.value; *rest; rest += *rest == ',') {
    int length = (int)strcspn(rest, ",");
    gpxi_strings_addf(&options->architectures, "%s:%.*s",
                      gpxi_starts_with(rest, "sm_") ? "cuda" : "hip", length, rest);
    rest += length;
  }
  return GPX_OK;
}

static gpx_status choose_default_stream(cc_options *options, given option) {
  if (strcmp(option.value, "per-thread") == 0)
    gpxi_strings_add(&options->shared, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  else if (!is_among(option.value, "legacy null"))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s takes legacy or per-thread, not \"%s\"",
                    option.name, option.value);
  return GPX_OK;
}

static gpx_status optimise(cc_options *options, given option) {
  gpxi_strings_addf(&options->host, "-O%s", option.value);
  return GPX_OK;
}

static gpx_status limit_registers(cc_options *options, given option) {
  gpxi_strings_addf(&options->ptxas, "--maxrregcount=%s", option.value);
  return GPX_OK;
}

static gpx_status limit_template_depth(cc_options *options, given option) {
  gpxi_strings_addf(&options->shared, "-ftemplate-depth=%s", option.value);
  return GPX_OK;
}

static gpx_status treat_as_errors(cc_options *options, given option) {
  if (strstr(option.value, "all-warnings")) gpxi_strings_add(&options->host, "-Werror");
  return GPX_OK;
}

/* As under hipcc, an option of clang's holds for kernels too, unless it came through -Xcompiler. */
static gpx_status pass_to_both(cc_options *options, given option) {
  const char *word = option.value ? option.value : option.name;
  gpxi_strings_add(&options->host, word);
  if (option.is_for_host_only) return GPX_OK;
  if (is_among(word, "-ffast-math -Ofast")) options->fast_math = true;
  else if (is_among(word, "-fno-fast-math")) options->fast_math = false;
  else if (gpxi_starts_with(word, "-ffp-contract=")) options->no_contract = !strstr(word, "=fast");
  else gpxi_strings_add(&options->device, word);
  return GPX_OK;
}

static gpx_status set_and_pass_to_host(cc_options *options, given option) {
  gpxi_strings_add(&options->host, option.value ? option.value : option.name);
  return set_flag(options, option);
}

/* clang would make no parallel code for -fopenmp=libgomp. */
static gpx_status use_openmp(cc_options *options, given option) {
  (void)option;
  gpxi_strings_add(&options->host, "-fopenmp");
  options->openmp = options->links_openmp = true;
  return GPX_OK;
}

static gpx_status refuse(cc_options *options, given option) {
  (void)options;
  return gpx_fail(GPX_ERROR_UNSUPPORTED, "%s is not supported: %s",
                  option.rule->form == PREFIX ? option.value : option.name, option.rule->text);
}

static gpx_status check_stubs(cc_options *options, given option) {
  (void)options;
  if (strcmp(option.value, "false") == 0) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED,
                  "%s=%s is not supported: make the template kernels static that each file needs "
                  "its own copy of",
                  option.name, option.value);
}

#define IGNORE NULL, NULL, 0
#define CALL(function) function, NULL, 0

/* The first rule that fits wins. */
static const rule rules[] = {
    /* What to make. */
    {"-c --compile -dw --device-w", FLAG, set_goal, NULL, CC_COMPILE},
    {"-dc --device-c", FLAG, compile_relocatable, NULL, CC_COMPILE},
    {"-E --preprocess", FLAG, set_goal, NULL, CC_PREPROCESS},
    {"-M --generate-dependencies", FLAG, set_goal, "-MD", CC_LIST_DEPENDENCIES},
    {"-MM --generate-nonsystem-dependencies", FLAG, set_goal, "-MMD", CC_LIST_DEPENDENCIES},
    {"-lib --lib --emit-static-lib", FLAG, set_goal, NULL, CC_ARCHIVE},
    {"-dlink --device-link", FLAG, set_goal, NULL, CC_DEVICE_LINK},
    {"-h --help", FLAG, set_goal, NULL, CC_SHOW_HELP},
    {"-V --version", FLAG, set_goal, NULL, CC_SHOW_VERSION},
    {"-shared --shared", FLAG, set_flag, NULL, FIELD(shared_library)},
    {"-v --verbose", FLAG, set_flag, NULL, FIELD(verbose)},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -cuda --cuda -optix-ir --optix-ir --genco -S "
     "--cuda-device-only --offload-device-only --cuda-host-only --offload-host-only",
     FLAG, refuse, "gpuplex-cc makes objects and programs; `gpuplex compile` makes device code", 0},
    {"--coverage -ftest-coverage -fprofile-arcs", FLAG, refuse,
     "use -fprofile-instr-generate -fcoverage-mapping, which needs no file beside the object", 0},
    {"-run --run -dryrun --dryrun", FLAG, refuse, "build the program, with -v to see how", 0},
    {"-m32 -mx32 -mlong-double- -mms-bitfields -malign-double", PREFIX, refuse,
     "types would not have one layout on the host and on every device", 0},
    {"-mllvm -mwavefrontsize64 -fgpu-allow-device-init -gsplit-dwarf", FLAG, refuse, "leave it out",
     0},

    /* Targets and tools. */
    {"--target", VALUE, CALL(add_targets)},
    {"-arch --gpu-architecture -gencode --generate-code", VALUE, CALL(add_nvidia_architecture)},
    {"--offload-arch --amdgpu-target --cuda-gpu-arch", VALUE, CALL(add_offload_architectures)},
    {"-ccbin --compiler-bindir", VALUE, set_text, NULL, FIELD(host_compiler)},
    {"--cuda-path", VALUE, set_text, NULL, FIELD(cuda_path)},
    {"--rocm-path --rocm-device-lib-path", VALUE, set_text, NULL, FIELD(rocm_path)},
    {"-Xcompiler --compiler-options -Xarch_host", VALUE, CALL(add_host_words)},
    {"-Xlinker --linker-options", VALUE, CALL(add_linker_words)},
    {"-Xptxas --ptxas-options", VALUE, CALL(add_ptxas_words)},
    {"-maxrregcount --maxrregcount", VALUE, CALL(limit_registers)},
    {"-res-usage --resource-usage", FLAG, pass_on, "-v", FIELD(ptxas)},

    /* Device code. */
    {"-use_fast_math --use_fast_math -use-fast-math --use-fast-math", FLAG, set_flag, NULL,
     FIELD(fast_math)},
    {"-fmad --fmad", VALUE, set_switch, "false", FIELD(no_contract)},
    {"-ftz --ftz", VALUE, set_choice, "true", FIELD(flush_subnormals)},
    {"-prec-div --prec-div", VALUE, set_choice, "false", FIELD(approximate_division)},
    {"-prec-sqrt --prec-sqrt", VALUE, set_choice, "false", FIELD(approximate_root)},
    {"-fgpu-flush-denormals-to-zero -fno-gpu-flush-denormals-to-zero", FLAG, set_choice, NULL,
     FIELD(flush_subnormals)},
    {"-fhip-fp32-correctly-rounded-divide-sqrt -fno-hip-fp32-correctly-rounded-divide-sqrt", FLAG,
     CALL(choose_rounding)},
    {"-lineinfo --generate-line-info", FLAG, set_flag, NULL, FIELD(line_info)},
    {"-G --device-debug", FLAG, debug_kernels, NULL, FIELD(device_debug)},
    {"-rdc --relocatable-device-code", VALUE, set_switch, "true", FIELD(relocatable)},
    {"-fgpu-rdc -fno-gpu-rdc", FLAG, set_switch, "true", FIELD(relocatable)},
    {"-static-global-template-stub --static-global-template-stub", VALUE, CALL(check_stubs)},
    {"-default-stream --default-stream -fgpu-default-stream", VALUE, CALL(choose_default_stream)},

    /* These ask for what is always so, or concern only the vendors' own tools. */
    {"-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda "
     "-expt-relaxed-constexpr --expt-relaxed-constexpr -m64 -link --link --hip-link "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -dlto --dlto "
     "-forward-unknown-to-host-linker --forward-unknown-to-host-linker -restrict --restrict "
     "-allow-unsupported-compiler --allow-unsupported-compiler -Wno-deprecated-gpu-targets "
     "--Wno-deprecated-gpu-targets -src-in-ptx --source-in-ptx -keep --keep -save-temps "
     "--save-temps -extra-device-vectorization --extra-device-vectorization -err-no "
     "--display-error-number -no-compress --no-compress -munsafe-fp-atomics -Wreorder --Wreorder "
     "-Wext-lambda-captures-this -Wdefault-stream-launch --offload-compress -pipe",
     FLAG, IGNORE},
    {"-code --gpu-code -cudart --cudart -cudadevrt --cudadevrt -t --threads -split-compile "
     "--split-compile -Xcudafe -Xnvlink --nvlink-options -Xfatbin -diag-suppress --diag-suppress "
     "-diag-warn --diag-warn -keep-dir --keep-dir -dopt --dopt --machine -compress-mode "
     "--compress-mode --hip-path "
     "-parallel-jobs --gpu-max-threads-per-block",
     VALUE, IGNORE},

    /* These tune GCC's optimiser, and clang would refuse them. */
    {"-fno-gnu-unique -fopt-info -ftree- -fno-tree- -fipa- -fno-ipa- -fgraphite -floop- -fconcepts "
     "-fvect-cost-model -fno-lifetime-dse -fno-aggressive-loop-optimizations -fno-var-tracking",
     PREFIX, IGNORE},

    /* The preprocessor and the language. */
    {"-MD --generate-dependencies-with-compile", FLAG, set_text, "-MD", FIELD(dependencies)},
    {"-MMD --generate-nonsystem-dependencies-with-compile", FLAG, set_text, "-MMD",
     FIELD(dependencies)},
    {"-MP --generate-dependency-targets", FLAG, set_flag, NULL, FIELD(phony_dependencies)},
    {"-MF --dependency-output", JOINED, set_text, NULL, FIELD(dependency_file)},
    {"-MT --dependency-target-name", JOINED, pass_on, "-MT", FIELD(dependency_targets)},
    {"-MQ", JOINED, pass_on, "-MQ", FIELD(dependency_targets)},
    {"-std --std", VALUE, CALL(set_standard)},
    {"-x --x", JOINED, CALL(force_language)},
    {"-I --include-path", JOINED, add_include_folders, "-I", FIELD(shared)},
    {"-isystem --system-include", JOINED, add_include_folders, "-isystem", FIELD(shared)},
    {"-iquote", JOINED, pass_on, "-iquote", FIELD(shared)},
    {"-idirafter", JOINED, pass_on, "-idirafter", FIELD(shared)},
    {"-include --pre-include", VALUE, add_includes, "-include", FIELD(shared)},
    {"-D --define-macro", JOINED, add_macro, "-D", FIELD(shared)},
    {"-U --undefine-macro", JOINED, add_macro, "-U", FIELD(shared)},
    {"-ftemplate-depth --ftemplate-depth", VALUE, CALL(limit_template_depth)},
    {"-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char -fno-short- "
     "-fno-pack-struct "
     "-fshort-enums -fshort-wchar -fpack-struct -fms-extensions "
     "-fchar8_t -fno-char8_t -fno-operator-names -fconstexpr- -fbracket-depth -fmacro-prefix-map "
     "-ffile-prefix-map -Wp, --sysroot= --gcc-toolchain= --gcc-install-dir=",
     PREFIX, pass_on, NULL, FIELD(shared)},

    /* Host code and the link. */
    {"-odir --output-directory", VALUE, refuse, "name the file with -o", 0},
    {"-o --output-file", JOINED, set_text, NULL, FIELD(output)},
    {"--optimize", VALUE, CALL(optimise)},
    {"-Ofast", FLAG, CALL(pass_to_both)},
    {"--debug", FLAG, pass_on, "-g", FIELD(host)},
    {"-g0", FLAG, pass_on, NULL, FIELD(host)},
    {"-g", PREFIX, set_and_pass_to_host, NULL, FIELD(line_info)},
    {"-w --disable-warnings", FLAG, pass_on, "-w", FIELD(host)},
    {"--Werror", VALUE, CALL(treat_as_errors)},
    {"-fopenmp -fopenmp=libomp -fopenmp=libgomp", FLAG, CALL(use_openmp)},
    {"-l --library", JOINED, CALL(add_libraries)},
    {"-L --library-path", JOINED, add_library_folders, "-L", 0},
    {"-Wl, -fuse-ld= -static-lib", PREFIX, CALL(add_link_option)},
    {"--link-option", VALUE, CALL(add_link_option)},
    {"-rdynamic -pie -no-pie -s", FLAG, CALL(add_link_option)},
    {"-static", FLAG, refuse, "gpuplex loads its backends as shared libraries", 0},
    {"-O -W -m -pedantic -pthread -pg -fPI -fpi -fno-pi -fno-PI -flto -fno-lto "
     "-fsanitize -fno-sanitize -fprofile -fcoverage- -fstack- -fcf-protection -fvisibility "
     "-fopenmp-simd -fdiagnostics- -fcolor- -fno-omit- -fomit- -ffunction-sections "
     "-fdata-sections -fexceptions -fno-exceptions -fno-plt -fno-builtin -fpermissive",
     PREFIX, pass_on, NULL, FIELD(host)},
    {"-f", PREFIX, CALL(pass_to_both)},
};

/* Whether `word` is the option of that name, and if so its value, where the word holds that. */
static bool fits(form shape, const char *name, size_t length, const char *word,
                 const char **value) {
  if (strncmp(word, name, length) != 0) return false;
  const char *rest = word + length;
  *value = shape == PREFIX ? word : !*rest ? NULL : *rest == '=' ? rest + 1 : rest;
  return shape == PREFIX || !*rest || (shape != FLAG && *rest == '=') ||
         (shape == JOINED && name[1] != '-');
}

static bool find_rule(const char *word, given *option) {
  for (const rule *each = rules; each < rules + GPXI_COUNT(rules); each++) {
    for (const char *name = each->names; *name; name += *name == ' ') {
      size_t length = strcspn(name, " ");
      if (fits(each->form, name, length, word, &option->value)) {
        option->rule = each;
        option->name = cc_text("%.*s", (int)length, name);
        return true;
      }
      name += length;
    }
  }
  return false;
}

/* nvcc lets these two take a value as the next word, where other compilers have them alone. */
static const char *joined_name(const gpxi_strings *words, size_t i) {
  static const char *const kinds[] = {"all-warnings", "cross-execution-space-call", "reorder",
                                      "default-stream-launch", "ext-lambda-captures-this"};
  const char *word = words->items[i], *next = i + 1 < words->count ? words->items[i + 1] : "";
  if (strcmp(word, "-O") == 0 && isdigit((unsigned char)*next) && !next[1]) return "--optimize";
  for (size_t j = 0; j < GPXI_COUNT(kinds); j++)
    if (strcmp(word, "-Werror") == 0 && gpxi_starts_with(next, kinds[j])) return "--Werror";
  return strcmp(word, "-Werror=all-warnings") == 0 ? "-Werror" : word;
}

static gpx_status parse(cc_options *options, const gpxi_strings *words, bool is_for_host_only) {
  GPXI_TRY(gpxi_strings_status(words));
  for (size_t i = 0; i < words->count; i++) {
    const char *word = joined_name(words, i);
    given option = {.is_for_host_only = is_for_host_only};
    bool is_known = *word == '-' && find_rule(word, &option);
    if (is_known && option.rule->form != FLAG && !option.value) {
      if (++i == words->count)
        return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s needs a value", word);
      option.value = words->items[i];
    }
    if (is_known && option.rule->apply) GPXI_TRY(option.rule->apply(options, option));
    else if (is_known) continue;
    else if (is_for_host_only) gpxi_strings_add(&options->host, word);
    else if (*word != '-') GPXI_TRY(add_file(options, word));
    else
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "unknown option %s: see gpuplex-cc --help", word);
  }
  return GPX_OK;
}

#define LISTS(options)                                                                             \
  {                                                                                                \
    &(options)->shared, &(options)->host, &(options)->device, &(options)->ptxas,                   \
        &(options)->targets, &(options)->architectures, &(options)->dependency_targets,            \
        &(options)->lacked_libraries                                                               \
  }

static void add_variable(gpxi_strings *words, const char *name) {
  const char *value = getenv(name);
  if (value) cc_split_words(words, value);
}

gpx_status cc_options_parse(cc_options *options, char *const *words, size_t count) {
  gpxi_strings all = {0}, expanded = {0};
  add_variable(&all, "NVCC_PREPEND_FLAGS");
  gpxi_strings_add_all(&all, (const char *const *)words, count);
  add_variable(&all, "NVCC_APPEND_FLAGS");
  add_variable(&all, "HIPCC_COMPILE_FLAGS_APPEND");
  add_variable(&all, "HIPCC_LINK_FLAGS_APPEND");
  gpx_status status = gpxi_strings_status(&all);
  if (status == GPX_OK) status = cc_expand_option_files(&expanded, all.items, all.count);
  gpxi_strings_free(&all);
  if (status == GPX_OK) status = parse(options, &expanded, false);
  gpxi_strings_free(&expanded);
  const gpxi_strings *lists[] = LISTS(options);
  for (size_t i = 0; i < GPXI_COUNT(lists) && status == GPX_OK; i++)
    status = gpxi_strings_status(lists[i]);
  return status;
}

void cc_options_free(cc_options *options) {
  gpxi_strings *lists[] = LISTS(options);
  for (size_t i = 0; i < GPXI_COUNT(lists); i++) gpxi_strings_free(lists[i]);
  free(options->inputs);
}
