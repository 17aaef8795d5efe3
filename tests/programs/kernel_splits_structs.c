// expect: distributed
// Structs whose members must be copied at once, or that cannot be split while others can.
#include <stdio.h>

enum { N = 50 };
typedef struct { double x, y; } Vector;
typedef struct { int next, weight; } Link;
static Vector a[N][N], b[N];
static Link links[N][2];

static void pick(Vector *into, Vector s, Vector t) { *into = into->x > 0 ? s : t; }
static Vector turn(Vector p, int times) { return times ? turn((Vector){p.y, p.x + 1}, times - 1) : p; }

int main(void)
{
    for (int i = 0; i < N * N; i++) a[i / N][i % N].x = i % 3;
    for (int i = 0; i < N; i++) {
        Vector *q = a[i];
        for (int j = 0; j < N; j++) {
            Vector s = {-1, 10}, t = {2, 20};
            *q = a[i][j].x > 0 ? s : t;
            q++;
        }
    }
    for (int i = 0; i < N; i++) pick(&b[i], (Vector){-1, i}, (Vector){2, -i});
    for (int i = 0; i < N; i++) {
        Vector z = {i, b[i].y};
        b[i] = turn(z, i % 5);
    }
    for (int i = 0; i < N; i++) {
        Link link = {1, i};
        links[i][links[i][0].next] = link;
    }
    for (int i = 0; i < N; i++)
        printf("%g %g %g %g %d\n", a[i][7].x, a[i][7].y, b[i].x, b[i].y, links[i][0].weight);
    return 0;
}
