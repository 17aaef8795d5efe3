// expect: same-output
// A thread runs a nest and reads the main thread's results, and the program ends by _exit.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define N 4001
static long shared[N];

static void grow(void)
{
    for (int i = 0; i < N; i++)
        shared[i] = shared[i] * 3 + i;
}

static void *work(void *result)
{
    grow();
    *(long *)result = shared[N - 1];
    return NULL;
}

int main(void)
{
    pthread_t thread;
    long result = 0;
    grow();
    if (pthread_create(&thread, NULL, work, &result) || pthread_join(thread, NULL))
        return 1;
    grow();
    printf("%ld %ld\n", result, shared[N - 2]);
    fflush(stdout);
    grow();
    _exit(0);
}
