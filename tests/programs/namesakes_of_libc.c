// expect: distributed
// ISO C leaves these names to the program, although MPI and the runtime need the library's.
#include <stdio.h>

enum { N = 600000 };
double close[N], access[N];
char dirname[] = "prices";
long end, edata = 1;

double read(int day);

double stat(const double *prices)
{
    return prices[N - 1] - prices[0];
}

double read(int day)
{
    return day % 17 + 0.5;
}

void write(const char *label, double value)
{
    printf("%s/%s %g\n", dirname, label, value);
}

int connect(int left, int right)
{
    return left + right;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        close[i] = read(i);
    for (int i = 1; i < N; i++)
        access[i] = close[i] - close[connect(i, -1)];
    write("close", stat(close));
    write("access", stat(access) + (double)(end + edata));
    return 0;
}
