#include "machine/agenda.h"

#include <string.h>

enum { RADIX = 1 << AGENDA_DIGIT_BITS, PAGE_ITEMS = 32 };

struct AgendaPage {
    AgendaPage *next;
    int begin, end;
    Appointment items[PAGE_ITEMS];
};

// Doubles that are not negative have the order of their bits.
static uint64_t bits_of(double turn)
{
    uint64_t bits;
    memcpy(&bits, &turn, sizeof bits);
    return bits;
}

static AgendaPage *blank_page(Agenda *agenda)
{
    AgendaPage *page = agenda->spares;
    if (page)
        agenda->spares = page->next;
    else
        page = g_new(AgendaPage, 1);
    page->next = NULL;
    page->begin = page->end = 0;
    return page;
}

// Returns the page that followed it.
static AgendaPage *recycle(Agenda *agenda, AgendaPage *page)
{
    AgendaPage *next = page->next;
    page->next = agenda->spares;
    agenda->spares = page;
    return next;
}

static inline void file(Agenda *agenda, const Appointment *appointment)
{
    uint64_t bits = bits_of(appointment->turn);
    int place = (63 - __builtin_clzll((bits ^ agenda->now) | 1)) / AGENDA_DIGIT_BITS;
    int digit = (int)(bits >> place * AGENDA_DIGIT_BITS) & (RADIX - 1);
    AgendaFolder *folder = &agenda->folders[place * RADIX + digit];
    if (!folder->first) {
        folder->first = folder->last = blank_page(agenda);
        folder->earliest = appointment->turn;
        agenda->used[place] |= UINT64_C(1) << digit;
    } else if (folder->last->end == PAGE_ITEMS)
        folder->last = folder->last->next = blank_page(agenda);
    folder->earliest = MIN(folder->earliest, appointment->turn);
    folder->last->items[folder->last->end++] = *appointment;
}

void buran_agenda_add(Agenda *agenda, Appointment appointment)
{
    if (agenda->count++ == 0)
        agenda->now = 0;
    file(agenda, &appointment);
}

static int first_folder(const Agenda *agenda)
{
    int place = 0;
    while (!agenda->used[place])
        place++;
    return place * RADIX + __builtin_ctzll(agenda->used[place]);
}

double buran_agenda_next_turn(const Agenda *agenda)
{
    return agenda->folders[first_folder(agenda)].earliest;
}

static void close_folder(Agenda *agenda, int number)
{
    agenda->folders[number].first = NULL;
    agenda->used[number / RADIX] &= ~(UINT64_C(1) << number % RADIX);
}

static void refile(Agenda *agenda, int number)
{
    AgendaPage *page = agenda->folders[number].first;
    agenda->now = bits_of(agenda->folders[number].earliest);
    close_folder(agenda, number);
    for (; page; page = recycle(agenda, page))
        for (int i = 0; i < page->end; i++)
            file(agenda, &page->items[i]);
}

// A folder of the lowest digit holds a single turn.
Appointment buran_agenda_take(Agenda *agenda)
{
    int number;
    while ((number = first_folder(agenda)) >= RADIX)
        refile(agenda, number);
    AgendaFolder *folder = &agenda->folders[number];
    AgendaPage *page = folder->first;
    Appointment first = page->items[page->begin++];
    if (page->begin == page->end && !(folder->first = recycle(agenda, page)))
        close_folder(agenda, number);
    agenda->count--;
    return first;
}

static void free_pages(AgendaPage *page)
{
    for (AgendaPage *next; page; page = next) {
        next = page->next;
        g_free(page);
    }
}

void buran_agenda_clear(Agenda *agenda)
{
    for (size_t i = 0; i < G_N_ELEMENTS(agenda->folders); i++)
        free_pages(agenda->folders[i].first);
    free_pages(agenda->spares);
    *agenda = (Agenda){0};
}
