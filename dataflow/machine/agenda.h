// Tokens that wait their turn, in order of arrival among equal turns. A zeroed agenda is empty.
//
// It is a radix heap, so a turn is never negative, nor before the last one taken. A turn's bits,
// read as digits, are filed under the highest digit in which they differ from that one's. A folder
// is filed again, under lower digits, only when it has become the earliest.
#pragma once

#include "match/token.h"

enum { AGENDA_DIGIT_BITS = 6, AGENDA_DIGITS = 11 };

typedef struct {
    double turn;
    Token token;
    int core, via; // for the owner's use
} Appointment;

typedef struct AgendaPage AgendaPage;

typedef struct {
    AgendaPage *first, *last;
    double earliest;
} AgendaFolder;

typedef struct {
    size_t count;
    uint64_t now;                 // the last turn taken, but for its lowest digit
    uint64_t used[AGENDA_DIGITS]; // a bit for each folder that has a page
    AgendaFolder folders[AGENDA_DIGITS << AGENDA_DIGIT_BITS];
    AgendaPage *spares;
} Agenda;

void buran_agenda_add(Agenda *agenda, Appointment appointment);
// For these two, it must not be empty.
double buran_agenda_next_turn(const Agenda *agenda);
Appointment buran_agenda_take(Agenda *agenda);
void buran_agenda_clear(Agenda *agenda);
