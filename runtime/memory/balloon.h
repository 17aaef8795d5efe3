// The price of huge pages in a virtual machine that hands its free memory back to the hypervisor.
//
// Linux does so ("free page reporting") for free blocks of a huge page or more. The first touch of
// a huge page then faults in the hypervisor too, and costs about four times as much as touching
// small pages, which come from the fragments that the machine has kept.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Whether free memory is handed back.
bool bpar_balloon_exists(void);
// Whether it is, and an array is so large that this matters.
bool bpar_balloon_matters(long bytes);
// Whether it also has enough fragments for such an array to be filled sooner with small pages.
bool bpar_balloon_favours_small_pages(long bytes);

// The free pages in blocks below an order, from text in the form of /proc/buddyinfo.
long bpar_free_pages_below(FILE *buddyinfo, long order);
