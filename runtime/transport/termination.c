// Mattern's four-counter method. Idle ranks add up their counts, in rounds that overlap their work.
// If all that one round saw received is all that the next saw sent, then between the two no message
// was in flight and no rank had woken.
#include <bpar/termination.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "transport/world.h"

#include <stdlib.h>

enum { SENT, RECEIVED, COUNTS };
enum { NO_ROUND = -1 };

struct bpar_termination {
    MPI_Comm communicator;
    MPI_Request round;
    long own[COUNTS], total[COUNTS];
    long received_before; // the total of the round before
};

bpar_termination *bpar_termination_new(void)
{
    bpar_check_rank(__func__, 0);
    bpar_termination *termination = BPAR_NEW(bpar_termination, 1);
    MPI_Comm_dup(bpar_world.communicator, &termination->communicator);
    termination->round = MPI_REQUEST_NULL;
    termination->received_before = NO_ROUND;
    return termination;
}

void bpar_termination_free(bpar_termination *termination)
{
    BPAR_REQUIRE(termination->round == MPI_REQUEST_NULL, "%s: the phase has not ended", __func__);
    MPI_Comm_free(&termination->communicator);
    free(termination);
}

bool bpar_termination_test(bpar_termination *termination, long sent, long received)
{
    if (termination->round == MPI_REQUEST_NULL) {
        termination->own[SENT] = sent;
        termination->own[RECEIVED] = received;
        MPI_Iallreduce(termination->own, termination->total, COUNTS, MPI_LONG, MPI_SUM,
                       termination->communicator, &termination->round);
    }
    int complete;
    MPI_Test(&termination->round, &complete, MPI_STATUS_IGNORE);
    if (!complete)
        return false;
    bool ended = termination->received_before == termination->total[SENT];
    termination->received_before = ended ? NO_ROUND : termination->total[RECEIVED];
    return ended;
}
