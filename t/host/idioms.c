/* Idioms of GPU code that C++ does not promise, but the host backend does.
 */
#include "t/dialect/support.h"
#include "t/host/support.h"

#define LOCK_STEP(name) SELF_CHECK("../host/lock_step.cu", name, gpx_dims_1d(384, 128))
LOCK_STEP(last_warp_reduction)
LOCK_STEP(several_steps_in_one_statement)
LOCK_STEP(stores_in_any_part_of_a_statement)
LOCK_STEP(scans_and_broadcasts)
LOCK_STEP(histogram_without_atomics)
LOCK_STEP(a_lock_for_each_thread)
LOCK_STEP(waiting_through_a_function)
LOCK_STEP(warp_operations_without_a_name)
LOCK_STEP(restrict_does_not_reach_across_a_barrier)

#define UNDEFINED(name) SELF_CHECK("../host/undefined.cu", name, ONE_THREAD)
UNDEFINED(an_unused_result_need_not_be_returned)
UNDEFINED(an_integer_has_no_negative_zero)
UNDEFINED(shifts_stop_at_the_width)
UNDEFINED(conversions_saturate)
UNDEFINED(stores_results_and_casts_to_any_name_saturate)
UNDEFINED(other_stores_and_casts_keep_their_meaning)
UNDEFINED(a_division_by_zero_goes_on)
UNDEFINED(loops_run_past_a_row_and_past_an_overflow)
UNDEFINED(pointers_of_any_type_alias)

int main(void) {
  static const t_case cases[] = {T_CASE(last_warp_reduction),
                                 T_CASE(several_steps_in_one_statement),
                                 T_CASE(stores_in_any_part_of_a_statement),
                                 T_CASE(scans_and_broadcasts),
                                 T_CASE(histogram_without_atomics),
                                 T_CASE(a_lock_for_each_thread),
                                 T_CASE(waiting_through_a_function),
                                 T_CASE(warp_operations_without_a_name),
                                 T_CASE(restrict_does_not_reach_across_a_barrier),
                                 T_CASE(an_unused_result_need_not_be_returned),
                                 T_CASE(an_integer_has_no_negative_zero),
                                 T_CASE(shifts_stop_at_the_width),
                                 T_CASE(conversions_saturate),
                                 T_CASE(stores_results_and_casts_to_any_name_saturate),
                                 T_CASE(other_stores_and_casts_keep_their_meaning),
                                 T_CASE(a_division_by_zero_goes_on),
                                 T_CASE(loops_run_past_a_row_and_past_an_overflow),
                                 T_CASE(pointers_of_any_type_alias)};
  t_run_on_host(cases, GPXI_COUNT(cases));
  return t_done();
}
