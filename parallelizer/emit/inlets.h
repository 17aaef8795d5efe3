// How the values that a nest captures get from the program into the functions that launch it.
#pragma once

#include "emit/kernel.h"
#include "parallelize.h"

// How a capture reaches the launch function.
typedef enum {
    BY_VALUE,   // an argument
    BY_ADDRESS, // an argument that points at it
    GLOBAL,     // its address, or that of the array, is taken before any local name can hide it
    DERIVED     // from other captures
} Route;

typedef struct {
    Writer *writer;
    Unit *unit;
    Nest *nest;
    const Interface *interface;
    GPtrArray *all; // Node: prologue, body and epilogue
    Site *site;
} Launch;

bool is_written(const Launch *launch, const Capture *capture);
bool is_read(const Launch *launch, const Capture *capture);
// Whether a pointer could lead to the capture's place.
bool is_in_memory(const Nest *nest, const Capture *capture);
Route route_of(const Launch *launch, const Capture *capture);
bool is_needed(const Launch *launch, const Capture *capture);
// The name of the argument or the pointer by which the capture arrives.
const char *inlet_of(const Launch *launch, const Capture *capture);
bool is_argument(const Launch *launch, const Capture *capture);
// The parameters of both functions, with or without their names.
void write_heading(const Launch *launch, Writer *writer, const char *opening, bool is_named);
void describe_site(const Launch *launch);
void write_refusal(const Launch *launch, const char *requirement);
// The capture's place in the program, as an lvalue.
const char *place_of(const Launch *launch, const Capture *capture);
// Declares its variable, with the value that it has in the program.
void write_capture(const Launch *launch, const Capture *capture);
void write_global_inlets(const Launch *launch, const GPtrArray *captures);
