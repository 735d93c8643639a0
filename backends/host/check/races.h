/* Decides whether an access races with those that a cell of the shadow remembers. */
#ifndef GPX_BACKENDS_HOST_CHECK_RACES_H
#define GPX_BACKENDS_HOST_CHECK_RACES_H

#include "backends/host/check/worker.h"

/* `part` is the part of `access` that lies in the cell, which then remembers it. */
void races_visit_cell(check_worker *w, const check_access *access, const check_access *part,
                      shadow_line *line, shadow_cell *cell);

/* A hook does not see the value that is stored. So a store that races with another is judged after
 * it has happened: it is no finding if it has changed nothing. */
void races_compare_store(check_worker *w);

/* The rival's operation, which the worker keeps until it asks for another; NULL if that has been
 * forgotten. */
const check_operation *races_operation_of(check_worker *w, check_rival rival);

#endif
