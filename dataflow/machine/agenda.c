#include "machine/agenda.h"

static bool is_before(const Appointment *a, const Appointment *b)
{
    return a->turn < b->turn || (a->turn == b->turn && a->serial < b->serial);
}

static void rise(Agenda *agenda, size_t hole, const Appointment *appointment)
{
    for (; hole && is_before(appointment, &agenda->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        agenda->items[hole] = agenda->items[(hole - 1) / 2];
    agenda->items[hole] = *appointment;
}

void buran_agenda_add(Agenda *agenda, Appointment appointment)
{
    if (agenda->count == agenda->capacity) {
        agenda->capacity = 2 * agenda->capacity + 64;
        agenda->items = g_renew(Appointment, agenda->items, agenda->capacity);
    }
    appointment.serial = agenda->serials++;
    rise(agenda, agenda->count++, &appointment);
}

// The hole sinks to a leaf, which is near where the last item belongs.
Appointment buran_agenda_take(Agenda *agenda)
{
    Appointment *items = agenda->items, first = items[0], last = items[--agenda->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < agenda->count; hole = child) {
        child += child + 1 < agenda->count && is_before(&items[child + 1], &items[child]);
        items[hole] = items[child];
    }
    rise(agenda, hole, &last);
    return first;
}

void buran_agenda_clear(Agenda *agenda)
{
    g_free(agenda->items);
    *agenda = (Agenda){0};
}
