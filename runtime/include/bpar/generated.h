/* What code written by bpar calls.
 *
 * Rank 0, the host, runs the user's program. At each translated nest it describes one or more
 * kernels and the memory that their iterations touch, and the runtime decides where and when they
 * run. Serial code acquires memory before it touches it.
 *
 * This header precedes the user's own text, so it includes no system header, defines only bpar_
 * and BPAR_ names, and is valid from C89 on. Every function preserves errno. On any thread but
 * the main one, bpar_launch refuses and the acquires do nothing. */
#ifndef BPAR_GENERATED_H
#define BPAR_GENERATED_H

#define BPAR_MAX_AXES 3
#define BPAR_MAX_DIMS 4
#define BPAR_UNBOUNDED (1L << 60)
#define BPAR_NO_AXIS (-1)

/* ---- Kernels ---- */

/* The iterations begin[a] <= x < end[a] of each axis a. Source order is rising order. */
typedef struct {
    long begin[BPAR_MAX_AXES], end[BPAR_MAX_AXES];
} bpar_block;

/* One call of a kernel. */
typedef struct {
    bpar_block block;
    const void *values;  /* the launch's scalars */
    void *const *arrays; /* each array's base, as an address of this rank */
    void *result;        /* see bpar_order */
    void *terms;         /* room for term_bytes per iteration of axis 0 */
} bpar_task;

typedef enum {
    /* Blocks are independent. With a result, each call gets a zeroed one to fill, and `combine`
     * folds these into the launch's result. */
    BPAR_PARALLEL,
    /* Blocks of axis 0 touch independent memory, but must run in order: each call updates the
     * result that the one before left. */
    BPAR_RELAY,
    /* A block must run after those that precede it on axis 0, on axis 1 if it has one, or on both.
     * Results are as for BPAR_PARALLEL, and commutative. */
    BPAR_PIPELINE,
    /* No axes: one call, on one rank, which updates the launch's result. */
    BPAR_SINGLE,
    /* As BPAR_PARALLEL, with one axis, but a block may read what later ones overwrite. Those on
     * other ranks change only their own copies, so it is enough that each rank runs its blocks in
     * order. */
    BPAR_READS_AHEAD
} bpar_order;

/* Results may be combined in any order. Otherwise only axis 0 is cut, and folded in order. */
#define BPAR_COMMUTATIVE 1U
/* Work varies along axis 0, or its range shrinks from launch to launch: deal it out cyclically. */
#define BPAR_UNEVEN 2U
/* The kernel tiles for the cache itself, and gains from large blocks. */
#define BPAR_TILED 4U
/* Of a pipeline: blocks that differ along axis 1 are independent, so it may run as BPAR_PARALLEL,
 * with axis 0 uncut. */
#define BPAR_COLUMNS_APART 8U

typedef struct {
    const char *place; /* "file:line" of the nest */
    void (*run)(const bpar_task *bpar_this);
    /* Folds one block's result, and the terms that it wrote, into the total. */
    void (*combine)(void *bpar_total, const void *bpar_part, const void *bpar_terms);
    bpar_order order;
    int axes;
    unsigned flags;
    long value_bytes, result_bytes;
    long grain[BPAR_MAX_AXES]; /* blocks run best in multiples of this; 0 means 1 */
} bpar_kernel;

/* ---- Footprints ---- */

/* The subscripts of one dimension that the iterations x of `axis` touch: those within
 * floor((scale*x + low) / divisor) .. floor((scale*x + high) / divisor), and within min .. max.
 * All are inclusive, any of the four may be -/+BPAR_UNBOUNDED, and min > max touches nothing.
 *
 * With `via` = k > 0 there is no axis. The subscripts then lie within v + low .. v + high, for the
 * integers v that the block reads by access k - 1, which precedes this one. */
typedef struct {
    int axis;
    long scale, divisor, low, high, min, max;
    int via;
} bpar_span;

typedef enum {
    BPAR_READ,
    BPAR_WRITE,  /* every byte of the box is written, and none is read through this access */
    BPAR_UPDATE, /* any part of the box may be read or written */
    /* Scratch: an iteration reads only what it has written. The last one's box stays. */
    BPAR_PRIVATE,
    /* Integers that are only added to, so ranks may count apart and sum at the end. */
    BPAR_ACCUMULATE
} bpar_mode;

typedef struct {
    int array;
    bpar_mode mode;
    bpar_span spans[BPAR_MAX_DIMS];
} bpar_access;

/* The accesses may name elements that do not exist: clip them to the allocation, or refuse. */
#define BPAR_LOOSE 1U
/* Refuse instead of clipping: a kernel may touch them without asking. */
#define BPAR_EAGER 8U
/* The elements are signed or unsigned integers. Set for `via` sources and BPAR_ACCUMULATE. */
#define BPAR_SIGNED 2U
#define BPAR_UNSIGNED 4U
/* Refuse unless the first dimension of a BPAR_PRIVATE access spans all of the allocation. */
#define BPAR_WHOLE 16U
/* Its `via` subscripts also take the values between the integers, as in a compressed row. */
#define BPAR_BETWEEN 32U

/* A view of memory. Element [i0]..[in] lies at base + i0*stride[0] + .. + in*stride[n], and is
 * stride[n] bytes long. The first `tables` dimensions (0, 1 or 2) instead index tables of pointers,
 * as in double **, which kernels only read. Subscripts may be negative, but a row of an inner
 * dimension without tables is never wider than the stride before it. */
typedef struct {
    const char *name;
    const void *base;
    int dims, tables;
    unsigned flags;
    long stride[BPAR_MAX_DIMS];
    const void *object; /* the named variable that holds the array, or NULL */
    long object_bytes;
} bpar_array;

/* A scalar in memory that the nest treats as a variable: read before the launch or, if `written`,
 * also stored after it. */
typedef struct {
    const void *address;
    long bytes;
    int written;
} bpar_cell;

/* Whether a cell can be read. A loop may test a flag or an index before it follows it there. */
#define BPAR_IS_MAPPED(address)                                                                    \
    (BPAR_PROBED_SLOT(address) == BPAR_PAGE_MARK(address) || bpar_probe(address))
#define BPAR_PROBED_PAGES 16
#define BPAR_PAGE_MARK(address) ((unsigned long)(address) | 4095)
#define BPAR_PROBED_SLOT(address)                                                                  \
    bpar_probed_pages[((unsigned long)(address) >> 12) % BPAR_PROBED_PAGES]
extern __thread unsigned long bpar_probed_pages[BPAR_PROBED_PAGES]
    __attribute__((__tls_model__("initial-exec")));
int bpar_probe(const void *bpar_address);

/* ---- Launches ---- */

typedef struct {
    const bpar_kernel *kernel;
    bpar_block domain;
    double operations; /* estimated arithmetic operations, loads and stores, in all */
    long term_bytes;
    const bpar_access *accesses;
    int access_count;
} bpar_step;

/* A nest: steps that run one after another, on the same arrays, values and result. Their kernels
 * have the same value_bytes; result_bytes is the same too, or 0 in those that leave it alone. */
typedef struct {
    const bpar_step *steps;
    int step_count;
    const bpar_array *arrays;
    int array_count;
    const bpar_cell *cells;
    int cell_count;
    const void *values;
    void *result; /* NULL, or the starting value, which holds the final one on return */
} bpar_nest;

/* Returns 1 if the nest has run or, when it has no result, is sure to run before anything that it
 * touches is acquired. Returns 0, with nothing run, if the caller must run the original loop: for
 * example when something written overlaps another array or cell. Copies what it keeps. */
int bpar_launch(const bpar_nest *bpar_this);

/* Nonzero while any memory is queued for a kernel or lives on another rank. */
extern int bpar_live;
/* Nests with fewer operations than this are not worth a launch while nothing is live. */
extern double bpar_least_operations;
/* Its value under BPAR_DISTRIBUTE=auto. A launch costs about a microsecond in all. */
#define BPAR_LEAST_OPERATIONS 3e5
#define BPAR_WORTHWHILE(operations) (bpar_live || (operations) >= bpar_least_operations)

/* The operations of a recursion can only be guessed. A nest that holds one is known to be small if
 * it is reached many times in quick succession, and it is then passed over for a while. */
typedef struct {
    long skips, hurried;
    double last;
} bpar_pace;
int bpar_keep_pace(bpar_pace *bpar_this);
#define BPAR_UNHURRIED(pace)                                                                       \
    (bpar_live || ((pace).skips > 0 ? ((pace).skips--, 0) : bpar_keep_pace(&(pace))))

/* An array in which one step of a nest hands values to the next; or NULL. It lasts until the next
 * call with an equal key, and its contents are not set. */
void *bpar_spare_array(const char *bpar_key, long bpar_count, long bpar_element_bytes);

/* At least `bytes` bytes, aligned to 64, that a kernel may use until it returns or asks again. */
void *bpar_scratch(long bpar_bytes);

/* Memory of a kernel's own, aligned to 64. An empty one is all zeros. Growing loses its contents.
 */
typedef struct {
    void *memory;
    unsigned long bytes;
} bpar_reusable;
void bpar_grow_space(bpar_reusable *bpar_this, unsigned long bpar_bytes);
void bpar_free_space(bpar_reusable *bpar_this);

/* ---- Start ---- */

/* Each translated file calls these from constructors, of priority 101 and 102. Kernels are known
 * by their order of registration. bpar_start acts once, and returns on rank 0 only. */
void bpar_register(const bpar_kernel *bpar_kernels, int bpar_count);
void bpar_start(void);

/* ---- Acquires: needed only while bpar_live ---- */

/* Brings bytes up to date on the host. `write` also makes other copies stale. */
void bpar_acquire(const void *bpar_address, unsigned long bpar_bytes, int bpar_write);
/* The same for all that pointer arithmetic can reach from an address, in either direction. */
void bpar_acquire_object(const void *bpar_address, int bpar_write);
/* The same for the objects that lie `depth` pointers beyond a table, as the rows of a double ** do
 * at 1. The tables are acquired for reading. */
void bpar_acquire_rows(const void *bpar_address, int bpar_depth, int bpar_write);
/* The same for all memory. */
void bpar_acquire_all(int bpar_write);
/* Set if a file may hand others pointers that lie outside their arrays, and so lead anywhere. */
extern int bpar_has_offset_pointers;

/* ---- Lifetimes ---- */

/* As libc's, but they tell the runtime where allocations begin and end. */
void *bpar_malloc(unsigned long bpar_bytes) __attribute__((__malloc__, __alloc_size__(1)));
void *bpar_calloc(unsigned long bpar_count, unsigned long bpar_bytes)
    __attribute__((__malloc__, __alloc_size__(1, 2)));
void *bpar_aligned_alloc(unsigned long bpar_alignment, unsigned long bpar_bytes)
    __attribute__((__malloc__, __alloc_size__(2)));
int bpar_posix_memalign(void **bpar_address, unsigned long bpar_alignment,
                        unsigned long bpar_bytes);
void *bpar_realloc(void *bpar_address, unsigned long bpar_bytes) __attribute__((__alloc_size__(2)));
void bpar_free(void *bpar_address);

/* Set if a nest indexes a table of pointers. Small allocations are then recorded too. */
extern int bpar_has_tables;

/* States the extent of a variable with static storage. Repeating it is harmless. */
void bpar_declare_static(const void *bpar_address, unsigned long bpar_bytes);
/* Bracket the life of a variable on the stack. */
void bpar_declare_local(const void *bpar_address, unsigned long bpar_bytes);
void bpar_retire_local(const void *bpar_address, unsigned long bpar_bytes);

/* ---- Control leaving translated code ---- */

/* Who is calling the function that is entered next. */
typedef enum {
    BPAR_FOREIGN, /* code that bpar has not seen: allocations made now are not recorded */
    BPAR_SERIAL,  /* translated code that does not acquire again after the call */
    BPAR_AWARE    /* translated code that does */
} bpar_caller_kind;
/* Starts as BPAR_FOREIGN. The model spares shared libraries a call at each use. */
extern __thread bpar_caller_kind bpar_caller __attribute__((__tls_model__("initial-exec")));

/* Before foreign code runs: acquires all for writing, forgets the extents of the heap and the
 * stack, and sets bpar_caller to BPAR_FOREIGN. */
void bpar_release(void);
/* Zero only while nothing is tracked or recorded, so that setting bpar_caller is all it would do.
 */
extern int bpar_must_release;
/* Before a clock is read: returns when every rank has finished all queued kernels. */
void bpar_synchronize(void);
/* Before exit, or a return from main: finishes queued kernels. Brings data home only if
 * bpar_release has ever been called, since only then can an exit handler exist. */
void bpar_exiting(void);
/* As _exit, but ends the other ranks first. */
void bpar_exit_now(int bpar_status) __attribute__((__noreturn__));

#endif
