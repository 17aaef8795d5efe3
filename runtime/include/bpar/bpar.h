// The runtime, for MPI programs that call it directly. See docs/runtime-api.md.
#pragma once

#include <bpar/collective.h>
#include <bpar/counters.h>
#include <bpar/distributed.h>
#include <bpar/job.h>
#include <bpar/mailbox.h>
#include <bpar/placement.h>
#include <bpar/termination.h>
#include <bpar/transfer.h>
