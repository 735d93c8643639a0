/* The layouts of the public structs of programs, which are part of the ABI. */
#include "core/base/util.h"
#include "gpuplex/backend/graphs.h"
#include "gpuplex/call.h"
#include "gpuplex/executable.h"

GPXI_PIN(gpx_expr, value, 8);
GPXI_PIN(gpx_expr, left, 16);
GPXI_PIN(gpx_expr, right, 24);
_Static_assert(sizeof(gpx_expr) == 32, "gpx_expr has changed");

GPXI_PIN(gpx_buffer, bytes, 8);
GPXI_PIN(gpx_buffer, shape, 16);
GPXI_PIN(gpx_buffer, rank, 24);
_Static_assert(sizeof(gpx_buffer) == 32, "gpx_buffer has changed");

GPXI_PIN(gpx_profile_row, label, 8);
GPXI_PIN(gpx_profile_row, count, 16);
GPXI_PIN(gpx_profile_row, seconds, 24);

GPXI_PIN(gpx_debug_options, flags, 8);

GPXI_PIN(gpx_user_data, data, 8);
_Static_assert(sizeof(gpx_user_data) == 16, "gpx_user_data has changed");

GPXI_PIN(gpx_run, buffers, 8);
GPXI_PIN(gpx_run, buffer_count, 16);
GPXI_PIN(gpx_run, scalars, 24);
GPXI_PIN(gpx_run, scalar_count, 32);
GPXI_PIN(gpx_run, user_data, 40);
GPXI_PIN(gpx_run, user_data_count, 48);
GPXI_PIN(gpx_run, profiler, 56);
GPXI_PIN(gpx_run, debug, 64);

GPXI_PIN(gpx_operand, type, 4);
GPXI_PIN(gpx_operand, access, 8);
GPXI_PIN(gpx_operand, buffer, 12);
GPXI_PIN(gpx_operand, value, 16);
GPXI_PIN(gpx_operand, shape, 48);
GPXI_PIN(gpx_operand, rank, 56);
GPXI_PIN(gpx_operand, bytes, 64);
GPXI_PIN(gpx_operand, size, 72);
_Static_assert(sizeof(gpx_operand) == 80, "gpx_operand has changed");

GPXI_PIN(gpx_attribute, kind, 8);
GPXI_PIN(gpx_attribute, integer, 16);
GPXI_PIN(gpx_attribute, real, 24);
GPXI_PIN(gpx_attribute, text, 32);
_Static_assert(sizeof(gpx_attribute) == 40, "gpx_attribute has changed");

GPXI_PIN(gpx_kernel_thunk, label, 8);
GPXI_PIN(gpx_kernel_thunk, module, 16);
GPXI_PIN(gpx_kernel_thunk, kernel, 24);
GPXI_PIN(gpx_kernel_thunk, args, 32);
GPXI_PIN(gpx_kernel_thunk, arg_count, 40);
GPXI_PIN(gpx_kernel_thunk, grid, 48);
GPXI_PIN(gpx_kernel_thunk, block, 144);
GPXI_PIN(gpx_kernel_thunk, shared_bytes, 240);
GPXI_PIN(gpx_kernel_thunk, elements, 272);
GPXI_PIN(gpx_kernel_thunk, unroll, 304);
GPXI_PIN(gpx_kernel_thunk, flags, 308);

GPXI_PIN(gpx_gemm_thunk, label, 8);
GPXI_PIN(gpx_gemm_thunk, a, 16);
GPXI_PIN(gpx_gemm_thunk, b, 96);
GPXI_PIN(gpx_gemm_thunk, c, 176);
GPXI_PIN(gpx_gemm_thunk, bias, 256);
GPXI_PIN(gpx_gemm_thunk, alpha, 336);
GPXI_PIN(gpx_gemm_thunk, beta, 416);
GPXI_PIN(gpx_gemm_thunk, flags, 496);

GPXI_PIN(gpx_call_thunk, label, 8);
GPXI_PIN(gpx_call_thunk, handler, 16);
GPXI_PIN(gpx_call_thunk, args, 24);
GPXI_PIN(gpx_call_thunk, arg_count, 32);
GPXI_PIN(gpx_call_thunk, attributes, 40);
GPXI_PIN(gpx_call_thunk, attribute_count, 48);

GPXI_PIN(gpx_thunk_info, kind, 8);
GPXI_PIN(gpx_thunk_info, flags, 12);
GPXI_PIN(gpx_thunk_info, label, 16);
GPXI_PIN(gpx_thunk_info, name, 24);
GPXI_PIN(gpx_thunk_info, module, 32);
GPXI_PIN(gpx_thunk_info, operands, 40);
GPXI_PIN(gpx_thunk_info, operand_count, 48);
GPXI_PIN(gpx_thunk_info, exprs, 56);
GPXI_PIN(gpx_thunk_info, expr_count, 64);
GPXI_PIN(gpx_thunk_info, attributes, 72);
GPXI_PIN(gpx_thunk_info, attribute_count, 80);
GPXI_PIN(gpx_thunk_info, body, 88);
GPXI_PIN(gpx_thunk_info, body_count, 96);
GPXI_PIN(gpx_thunk_info, unroll, 104);
GPXI_PIN(gpx_thunk_info, counter, 108);
GPXI_PIN(gpx_thunk_info, swapped, 112);

GPXI_PIN(gpx_call_arg, bytes, 8);
GPXI_PIN(gpx_call_arg, type, 16);
GPXI_PIN(gpx_call_arg, access, 20);
GPXI_PIN(gpx_call_arg, shape, 24);
GPXI_PIN(gpx_call_arg, rank, 32);
_Static_assert(sizeof(gpx_call_arg) == 40, "gpx_call_arg has changed");

GPXI_PIN(gpx_call, stream, 8);
GPXI_PIN(gpx_call, args, 16);
GPXI_PIN(gpx_call, arg_count, 24);
GPXI_PIN(gpx_call, attributes, 32);
GPXI_PIN(gpx_call, attribute_count, 40);
GPXI_PIN(gpx_call, data, 48);
GPXI_PIN(gpx_call, data_count, 56);
GPXI_PIN(gpx_call, handler_user, 64);

GPXI_PIN(gpx_module_table, count, 8);
_Static_assert(sizeof(gpx_module_table) == 16, "gpx_module_table has changed");

GPXI_PIN(gpx_handler_param, type, 4);
GPXI_PIN(gpx_handler_param, rank, 8);
_Static_assert(sizeof(gpx_handler_param) == 16, "gpx_handler_param has changed");

GPXI_PIN(gpx_handler_attribute, kind, 8);
GPXI_PIN(gpx_handler_attribute, optional, 12);
_Static_assert(sizeof(gpx_handler_attribute) == 16, "gpx_handler_attribute has changed");

GPXI_PIN(gpx_handler_desc, name, 8);
GPXI_PIN(gpx_handler_desc, backend, 16);
GPXI_PIN(gpx_handler_desc, function, 24);
GPXI_PIN(gpx_handler_desc, user, 32);
GPXI_PIN(gpx_handler_desc, flags, 40);
GPXI_PIN(gpx_handler_desc, params, 48);
GPXI_PIN(gpx_handler_desc, param_count, 56);
GPXI_PIN(gpx_handler_desc, attributes, 64);
GPXI_PIN(gpx_handler_desc, attribute_count, 72);

GPXI_PIN(gpx_variable_decl, role, 8);
GPXI_PIN(gpx_variable_decl, type, 12);
GPXI_PIN(gpx_variable_decl, limit, 16);
_Static_assert(sizeof(gpx_variable_decl) == 24, "gpx_variable_decl has changed");

GPXI_PIN(gpx_buffer_decl, access, 8);
GPXI_PIN(gpx_buffer_decl, type, 12);
GPXI_PIN(gpx_buffer_decl, shape, 16);
GPXI_PIN(gpx_buffer_decl, rank, 24);
GPXI_PIN(gpx_buffer_decl, arena_offset, 32);
GPXI_PIN(gpx_buffer_decl, arena_bytes, 40);
_Static_assert(sizeof(gpx_buffer_decl) == 48, "gpx_buffer_decl has changed");

GPXI_PIN(gpx_entry_desc, name, 8);
GPXI_PIN(gpx_entry_desc, buffers, 16);
GPXI_PIN(gpx_entry_desc, buffer_count, 24);
GPXI_PIN(gpx_entry_desc, variables, 32);
GPXI_PIN(gpx_entry_desc, variable_count, 40);
GPXI_PIN(gpx_entry_desc, thunks, 48);
GPXI_PIN(gpx_entry_desc, thunk_count, 56);

GPXI_PIN(gpx_graph_node, launch, 8);
GPXI_PIN(gpx_graph_node, params, 16);
GPXI_PIN(gpx_graph_node, param_count, 24);
GPXI_PIN(gpx_graph_node, stream, 32);
GPXI_PIN(gpx_graph_node, record, 40);
GPXI_PIN(gpx_graph_node, user, 48);
GPXI_PIN(gpx_graph_node, dependencies, 56);
GPXI_PIN(gpx_graph_node, dependency_count, 64);

GPXI_PIN(gpx_backend_graphs, available, 8);
GPXI_PIN(gpx_backend_graphs, create, 16);
GPXI_PIN(gpx_backend_graphs, add, 24);
GPXI_PIN(gpx_backend_graphs, finish, 32);
GPXI_PIN(gpx_backend_graphs, update, 40);
GPXI_PIN(gpx_backend_graphs, launch, 48);
GPXI_PIN(gpx_backend_graphs, destroy, 56);
