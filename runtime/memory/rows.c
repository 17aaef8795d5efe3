#include "memory/rows.h"

#include "base/allocate.h"

#include <stdlib.h>

// The result may lie outside the table, which pointer arithmetic does not allow.
static void *rebased(void *table, long first)
{
    return (void *)((long)table - first * (long)sizeof(void *));
}

bpar_rows bpar_rows_new(const bpar_row_form *form)
{
    bpar_rows self = {BPAR_NEW(char *, bpar_row_count(form)), NULL};
    if (form->tables == 1)
        return self;
    self.planes = BPAR_NEW(char **, form->count[0]);
    for (long plane = 0; plane < form->count[0]; plane++)
        self.planes[plane] = rebased(self.rows + plane * form->count[1], form->first[1]);
    return self;
}

void *bpar_rows_base(const bpar_rows *rows, const bpar_row_form *form)
{
    return rebased(form->tables == 1 ? (void *)rows->rows : (void *)rows->planes, form->first[0]);
}

void bpar_rows_release(bpar_rows *rows)
{
    free((void *)rows->rows);
    free((void *)rows->planes);
    *rows = (bpar_rows){0};
}
