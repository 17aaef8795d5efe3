#include "stats/report.h"

#include <bpar/counters.h>

#include <string.h>

const char bpar_report_head[] = "{\"version\": 1, \"ranks\": [\n";

static void print_counters(FILE *file, const bpar_counter_set *counters)
{
    fprintf(file, ", \"iterations\": %ld", counters->iterations);
    fprintf(file, ", \"messages_sent\": %ld", counters->messages_sent);
    fprintf(file, ", \"bytes_sent\": %ld", counters->bytes_sent);
    fprintf(file, ", \"cyclic_transfers\": %ld", counters->cyclic_transfers);
    fprintf(file, ", \"cyclic_bytes_sent\": %ld", counters->cyclic_bytes_sent);
    fprintf(file, ", \"kernel_bytes_sent\": %ld", counters->kernel_bytes_sent);
    fprintf(file, ", \"predicted_bytes\": %ld", counters->predicted_bytes);
    fprintf(file, ", \"unpredicted_chains\": %ld", counters->unpredicted_chains);
    fprintf(file, ", \"peak_rss_bytes\": %ld", bpar_peak_rss_bytes());
}

static void print_times(FILE *file, const bpar_account *account)
{
    for (int activity = 0; activity < BPAR_ACTIVITIES; activity++) {
        fprintf(file, ", \"%s_seconds\": ", bpar_activity_names[activity]);
        bpar_json_seconds(file, account->nanoseconds[activity]);
    }
}

static void add(bpar_account *total, const bpar_account *part)
{
    for (int activity = 0; activity < BPAR_ACTIVITIES; activity++)
        total->nanoseconds[activity] += part->nanoseconds[activity];
}

static int by_place(const void *a, const void *b)
{
    const bpar_account *left = a, *right = b;
    return strverscmp(left->place ? left->place : "", right->place ? right->place : "");
}

// A nest may have several kernels. Those that never ran join the time before the first region.
static void merge_kernels(bpar_account_vector *accounts)
{
    qsort(accounts->items, accounts->count, sizeof *accounts->items, by_place);
    bpar_account *kept = accounts->items;
    for (long i = 1; i < accounts->count; i++)
        if (by_place(kept, &accounts->items[i]) == 0)
            add(kept, &accounts->items[i]);
        else
            *++kept = accounts->items[i];
    accounts->count = kept + 1 - accounts->items;
}

static void print_region(FILE *file, const bpar_account *account)
{
    const char *place = account->place ? account->place : "", *colon = strrchr(place, ':');
    fputs("\n    {\"file\": ", file);
    bpar_json_string(file, place, colon ? colon - place : (long)strlen(place));
    fprintf(file, ", \"line\": %ld", colon ? strtol(colon + 1, NULL, 10) : 0);
    print_times(file, account);
    fputc('}', file);
}

static void print_rank(FILE *file, int rank, const bpar_account_vector *accounts)
{
    bpar_account total = {0};
    BPAR_EACH (account, accounts)
        add(&total, account);
    fprintf(file, "  {\"rank\": %d", rank);
    print_counters(file, &bpar_counters);
    print_times(file, &total);
    fputs(", \"regions\": [", file);
    BPAR_EACH (account, accounts) {
        fputs(account > accounts->items ? "," : "", file);
        print_region(file, account);
    }
    fputs("]}", file);
}

bpar_text bpar_report(int rank, bpar_account_vector *accounts)
{
    bpar_text report;
    bpar_text_open(&report);
    merge_kernels(accounts);
    print_rank(report.file, rank, accounts);
    bpar_text_close(&report);
    return report;
}
