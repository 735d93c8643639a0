#include "backends/host/rewrite/rewrite.h"

#include "backends/host/rewrite/arithmetic.h"
#include "backends/host/rewrite/checks.h"
#include "backends/host/rewrite/convergence.h"
#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/functions.h"
#include "backends/host/rewrite/global_index.h"
#include "backends/host/rewrite/host_code.h"
#include "backends/host/rewrite/kernels.h"
#include "backends/host/rewrite/progress.h"
#include "backends/host/rewrite/prune.h"
#include "backends/host/rewrite/variables.h"
#include "backends/host/rewrite/volatiles.h"

/* What one pass inserts before a token comes before what a later pass does. So those that add whole
 * statements go before those that change a declaration or an expression. */
static gpx_status rewrite(outline *source, unsigned lanes, const cut_attempt *attempt) {
  if (source->is_program) host_code_set_aside(source);
  functions_refuse_unsupported(source);
  volatiles_find(source);
  if (!checks_are_wanted(source)) global_index_find(source);
  effects_find(source, lanes);
  functions_rewrite(source);
  convergence_track(source);
  progress_ensure(source);
  tokens_mark_edits(&source->tokens);
  GPXI_TRY(variables_rewrite(source));
  kernels_add_entries(source);
  arithmetic_define(source);
  global_index_substitute(source);
  if (checks_are_wanted(source)) GPXI_TRY(checks_add(source));
  source->is_cut = source->may_cut && cut_kernels(source, lanes, attempt);
  prune_dialect(source);
  return GPX_OK;
}

gpx_status rewrite_source(char *preprocessed, unsigned lanes, bool is_program, cut_attempt *attempt,
                          gpxi_buffer *plain) {
  outline source = {.is_program = is_program};
  gpx_status status = outline_read(preprocessed, &source);
  source.may_cut = tokens_have_name(&source.tokens, "__take_block");
  if (status == GPX_OK) status = rewrite(&source, lanes, attempt);
  if (status == GPX_OK) status = tokens_write(&source.tokens, plain);
  attempt->has_cut = source.is_cut;
  outline_free(&source);
  return status;
}
