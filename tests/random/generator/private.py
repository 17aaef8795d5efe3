"""Steps whose iterations have state of their own, and near misses in which they share it.

The texts are written as in idioms.py, and @ makes a label unique. Helpers may not use the names
of sizes, which can be macros.
"""

from generator.choices import Choices
from generator.idioms import filled_in
from generator.world import World

HELPERS = {
    "drawn": "static double drawn(unsigned *s) { *s = *s * 69069 + 1; return *s / 5e9; }",
    "in_order": """static void in_order(double *list, int size)
{
for (int i = 1; i < size; i++) {
double key = list[i];
int j = i - 1;
for (; j >= 0 && list[j] > key; j--) list[j + 1] = list[j];
list[j + 1] = key;
}
}""",
    "by_whole": "static int by_whole(const void *x, const void *y)"
    " { return whole(*(const double *)x) / 50 - whole(*(const double *)y) / 50; }",
    "by_halves": """static double by_halves(const double *list, int size)
{
if (size < 2) return list[0];
return by_halves(list, size / 2) - by_halves(list + size / 2, size - size / 2);
}""",
    "branched": """static void branched(double *sum, unsigned *seed, int *calls, int depth)
{
++*calls;
for (int k = 0; k < depth; k++) {
double part = drawn(seed);
branched(&part, seed, calls, k);
*sum += part / 2;
}
}""",
    "smoothed": """static double smoothed(double start, int size)
{
static double line[300];
line[0] = start;
for (int k = 1; k < size; k++) line[k] = line[k - 1] / 2 + k;
return size > 0 ? line[size / 2] : 0;
}""",
    "recalled": """static double recalled(double start, int size)
{
static double line[300];
for (int k = 0; k < size; k++) line[k] = start + k;
return line[2];
}""",
}

GENERATORS = (
    """unsigned seeds[270], shared = 1;
    for (int i = 0; i < n; i++) seeds[i] = i + shared;
    for (int i = 0; i < n; i++) {
    unsigned own = i;
    for (int j = 0; j < m; j++)
    A{i, j} := B{i, j} * drawn(<&own|&seeds[i]|seeds + i / 2|&shared>);
    x{i} := own % 7 + seeds[i] % 5;
    }""",
)

# A type of state, and the statements of one step. Some are not linear, or only seem so.
STEPS = (
    ("unsigned", "s = s * 69069 + <1|m|i>;"),
    ("unsigned long", "s = s * 6364136223846793005u + <1442695040888963407u|n>;"),
    ("unsigned long", "s = (s * 1103515245 + 12345) <& 0x7fffffff|% 2147483648|& 0x7ffffffe>;"),
    ("unsigned long", "s = (<unsigned|int|unsigned char|short>)(s * 214013 - 2531011);"),
    ("long", "s = (s * <16807|48271 + 11>) % <2147483647|233280|65536>;"),
    ("unsigned", "s = (s * <75 + 74|16807>) % <65537|2147483647>;"),
    ("unsigned short", "s *= 5; s += 3; <|s &= 1023;|s %= 1000;>"),
    ("<unsigned|unsigned long>", "s ^= s * 8192; s ^= s / 128; s ^= s * 32;"),
    ("<unsigned|unsigned long>", "s ^= s LEFT 13; s ^= s RIGHT 7; <s ^= s LEFT 17;|s ^= 5;|>"),
    ("unsigned", "rand_r(&s);"),
    ("long", "s = <rand|random|lrand48|mrand48>();"),
    ("double", "s = drand48() * 1000;"),
)

SEQUENCES = tuple(
    f"{kind} s = <7|4000000007u % 65521 * 70000>; {loop}".replace("$", step)
    + " total = s / 3 + rand() % 9 + drand48();"
    for kind, step in STEPS
    for loop in (
        "for (int i = <0|1>; i < n; i++) { y{i} := s / 9e9; $ x{i} := s / 9e9;"
        " <|if (z{i} < 0) continue;|if (m < 5) continue;> }",
        "for (int i = n; i--;) { <|if (m < 9)|if (z{i} < 0)> { $ }"
        " for (int j = <0|2|i>; j < m; j++) { $ A{i, j} := s / 9e9; } x{i} := s / 9e9; }",
        "for (int i = 0; i < n; i++) { double sum = 0;"
        " for (int j = 0; j < m; j++) { $ sum = sum / 2 + s / 9e9; <|if (sum < 0) break;> }"
        " <x{i} :=|total +=|x{abs(whole(sum)) % n} :=> sum; }",
    )
)

HANDOVERS = tuple(
    """double sum = 1, other = 0;
    for (int i = <0|1|n / 2>; i < n; i++) {
    <sum = 0;|sum = y{i};|if (z{i} < 0) sum = 0;|sum = blend(sum, i);|>
    for (int j = 0; j < m; j++) sum += blend(A{i, j}, <u{j}|v{j}|w{j}>);
    int k = abs(whole(sum)) % m;
    other = <sin(sum)|blend(other, sum)|other + sum>;
    $
    <|total += other;|if (sum < 0) other = 2;|x{i} := cos(other) + exp(-fabs(sum));|sum /= 2;>
    }
    total += <0|sum|other>;""".replace("$", tie)
    for tie in (
        "for (int j = 0; j < m; j++) w{j} := w{j} + sum * <A|B>{i, j};",
        "w{k} := w{k} / 2 + other;",
        "x{0} := x{0} / 2 + blend(sum, k);",
    )
)
ROW_SUMS = """for (int i = <0|1>; i < n; i++)
    for (int j = <0|1>; j < m - 1; j++) w{j} := w{<j|j|j + 1>} + <y{i}|1|i> * A{i, j};"""

IN_PLACE = (
    """int shift = <1|m % 4|m % 4 - 1>;
    for (int t = 0; t < <1|3|9>; t++) {
    <|e{0} := t;>
    <for (int i = 3; i < length - 3; i++)|for (int i = length - 4; 3 <= i; i--)> {
    <|f{i} := e{i + 1} + f{i} / 2;|total += sin(e{i - 2});>
    e{i} := blend(e{i + <shift|-shift|1|-1|0>}, <e{i}|f{i}|e{i - 1}|g{t % length}>);
    }
    <|total = total / 2 + e{length / 2};|srand(t);>
    }""",
    """<int|unsigned|size_t|long> lag = <1|m % 5|length + 2>;
    for (<int|unsigned|size_t> i = <0|2>;
    <i + lag < length|lag + i + 0 < length|i + lag <= length - 1>; i += <1|1|3>)
    e{i} := f{i + lag};""",
    """int next[9000], last[9000], ends[9000][3];
    for (int i = 0; i < length; i++) {
    ends[i][0] = next[i] = (i + <1|2>) % length;
    ends[i][1] = last[i] = (i + length - 1) % length;
    ends[i][2] = <-99999|i>;
    }
    for (int t = 0; t < 3; t++) {
    <for (int i = 0; i < length; i++)|for (int i = length; i--;)>
    f{i} := <e{next[i]} - e{last[i]}|e{ends[i][0]} + e{ends[i][1]} + ends[i][2]|e{next[next[i]]}>;
    for (int i = 0; i < length; i++) e{i} := blend(f{i}, t);
    for (int k = 0; k < 7; k++) e{last[k * k % length]} := k;
    }""",
    """<for (int i = 1; i < n - 1; i++)|for (int i = n - 2; 0 < i; i--)>
    <for (int j = 1; j < m - 1; j++)|for (int j = m - 2; 0 < j; j--)>
    A{i, j} := blend(A{i + <1|-1>, j + <0|1|-1>}, <A|B>{i, j + <0|1|-1>});""",
)

ALLOCATIONS = (
    """for (int i = 0; i < n; i++) {
    int size = <m|1 + i % m>;
    double *work = <malloc(size * sizeof *work)|calloc(size, sizeof *work)>;
    <|if (!work) exit(3);>
    for (int j = 0; j < size; j++) work[j] = A{i, j} + ~;
    <|in_order(work, size);>
    for (int j = 0; j < size; j++) <A|B>{i, j} := work[size - 1 - j];
    <|total += work[0];>
    free(work);
    }""",
    """for (int i = 0; i < n; i++) {
    int *seen = calloc(<9|i + 9>, sizeof *seen);
    for (int j = 0; j < m; j++) seen[abs(whole(A{i, j})) % 9]++;
    x{i} := seen[i % 9];
    free(seen);
    }""",
)

SCRATCH = (
    """<double work[m]|double work[270]|static double work[270]>;
    for (int j = 0; j < m; j++) work[j] = j;
    for (int i = 0; i < n; i++) {
    <|if (i % 3 == 1) continue;|if (y{i} < 0) continue;>
    for (int j = <0|0|1|i>; j < m; j++) work[j] = A{i, j};
    <in_order(work, m);|work[abs(whole(y{i})) % m] = i;|>
    x{i} := work[<m / 2|i % m|abs(whole(z{i})) % m>];
    }
    <|total = work[m - 1] + work[0];>""",
    """double *work = calloc(<m|m|m + 2>, sizeof *work);
    for (int i = 0; i < n; i++) {
    int size = <m|m|1 + i % m>;
    for (int j = 0; j < size; j++) work[j] = A{i, j};
    <in_order(work, size);|>
    for (int j = 0; j < <size|m>; j++) B{i, j} := work[j];
    }
    <|total = work[m - 1];>
    free(work);""",
    """double work[<9|9|10>] = {0};
    for (int i = 1; i < n - 1; i++) {
    for (int j = 1; j < m - 1; j++) {
    int k = 0;
    for (int down = -1; down < 2; down++)
    for (int right = -1; right < 2; right++) <|if (0 < C{i, j})> work[k++] = A{i + down, j + right};
    in_order(work, k);
    B{i, j} := work[k / 2];
    }
    }
    <|total = work[1];>""",
    """for (int i = 0; i < n; i++)
    x{i} := <smoothed|smoothed|recalled>(y{i}, <m|i|abs(whole(z{i})) % 9>);
    <|total = recalled(1, 1) + smoothed(2, 3);>""",
)

RECURSIONS = (
    """for (int i = 0; i < n; i++) {
    double row[m];
    for (int j = 0; j < m; j++) row[j] = A{i, j};
    <x{i} :=|total +=> by_halves(row, <m|1 + i % m>);
    }""",
    """unsigned seed = 5;
    int calls = 0;
    double sum = 0;
    for (int i = 0; i < n; i++) {
    <seed = i;|seed = i;|>
    <sum = y{i};|sum = y{i};|>
    <|calls = 0;>
    branched(&sum, &seed, &calls, <3|i % 5>);
    x{i} := sum;
    }
    total = <calls|sum + seed>;""",
)

SEARCHES = (
    """int best = <0|length - 1|length / 2>;
    for (int i = <0|1>; i < length; i++) {
    if (<e{best} < e{i}|e{i} <= e{best}|fabs(e{best}) < fabs(e{i})|f{best} < e{i}>) best = i;
    <||f{i} := i;|e{i} := 1;>
    }
    total = best;""",
    """int row = <0|n - 1>, column = 0;
    for (int i = 0; i < n; i++)
    for (int j = <0|i>; j < m; j++) if (A{row, column} < A{i, j}) row = i, column = j;
    total = row * 1000 + column;""",
)

PLACES = (
    """double *flat = calloc(n * m + 2, sizeof *flat), *rows = flat + 1;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) rows[i * m + j] = A{i, j};
    for (int i = 0; i < n; i++) {
    int k = <0|m - 1|m / 2>;
    $
    rows[i * m + k] += <1|rows[i * m]|~>;
    }
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) B{i, j} := rows[i * m + j];
    free(flat);""".replace("$", way)
    for way in (
        "in_order(rows + i * m, <m|k + 1|m + 1>);",
        "qsort(rows + i * m, <m|k + 1|m + 1>, sizeof *rows, by_whole);",
        "for (int j = 0; j < m; j++) if (rows[i * m + k] < C{i, j}) k = j + <0|0|1>;",
        "while (<0 < k|0 <= k> && 0 < C{i, k}) k--;",
        "k = whole(C{i, k}); if (k < 0) k = <0|-1>; if (<m <= k|m < k>) k = m - 1;",
        "for (int j = 0; j < m; j++) { if (C{i, j} < 0) goto out@; k = j; } k = <k|m>; out@:;",
        "int top = m; k = 0; while (k + 1 < top) { int half = (k + top) / 2;"
        " if (rows[i * m + half] < y{i}) k = half; else top = half; }",
        "double *at = rows + i * m; while (at < rows + i * m + m - <1|0> && 0 < *at) *at++ = i;"
        " k = at - (rows + i * m);",
    )
)

SWAPS = (
    """for (int i = 0; i < n; i++) {
    <double one[m], two[m + 1]|double one[270], two[270]|double one[2 * m], *two = one + m>;
    double *now = one, *next = two;
    for (int j = 0; j < m; j++) now[j] = A{i, j};
    for (int t = 0; t < <3|i % 4>; t++) {
    for (int j = 0; j < m; j++) next[j] = now[m - 1 - j] / 2 + now[j / 2];
    double *old = now;
    now = next, next = old;
    }
    x{i} := now[i % m] + one[0];
    }""",
)

TEXTS = (*PLACES, *SWAPS, *GENERATORS, *ALLOCATIONS, *SCRATCH, *RECURSIONS, *SEARCHES)


def private_state(choices: Choices, world: World) -> list[str]:
    label = "".join(f"_{step}" for step in choices.path)
    return filled_in(choices, world, choices.among(TEXTS).replace("@", label))


def handover(choices: Choices, world: World) -> list[str]:
    return filled_in(choices, world, choices.among((*HANDOVERS, ROW_SUMS)))


def in_place(choices: Choices, world: World) -> list[str]:
    return filled_in(choices, world, choices.among(IN_PLACE))


def sequence(choices: Choices, world: World) -> list[str]:
    lines = filled_in(choices, world, choices.among(SEQUENCES))
    return [line.replace("LEFT", "<<").replace("RIGHT", ">>") for line in lines]
