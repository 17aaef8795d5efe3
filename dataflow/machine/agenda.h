// Tokens that wait their turn: a binary heap, stable among equal turns. A zeroed one is empty.
#pragma once

#include "match/token.h"

typedef struct {
    double turn;
    uint64_t serial; // set by the agenda
    Token token;
    int core, via; // for the owner's use
} Appointment;

typedef struct {
    Appointment *items; // the first is the earliest
    size_t count, capacity;
    uint64_t serials;
} Agenda;

void buran_agenda_add(Agenda *agenda, Appointment appointment);
Appointment buran_agenda_take(Agenda *agenda);
void buran_agenda_clear(Agenda *agenda);
