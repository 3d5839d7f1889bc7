// normalsmith: normal maps from height maps and photos. This header is C99 and C++11.
//
// Errors:   A function that can fail returns a NormalsmithStatus, and normalsmith_get_error_message describes the
//           failure. It then sets its output handle to NULL, unless it states otherwise.
// Pointers: NULL is refused unless a function allows it. Any other pointer must be valid during the call, and is not
//           retained. Each handle is freed by its destroy function, which accepts NULL.
// Strings:  They end in NUL. Paths and option values are UTF-8 on Windows, and any bytes elsewhere.
// Threads:  Any number of threads may use a handle at once through a const pointer. A function that takes a non-const
//           pointer needs exclusive access.

#ifndef NORMALSMITH_H
#define NORMALSMITH_H

// cbindgen generates this file: `NORMALSMITH_UPDATE_HEADER=1 cargo test -p normalsmith-c` updates it.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this interface, which is also in the shared library's SONAME. It increases if a function or a struct
// changes incompatibly. Functions, formats and statuses may be added within a version.
#define NORMALSMITH_ABI_VERSION 1

// The outcome of a call.
typedef enum NormalsmithStatus {
    NORMALSMITH_OK = 0,
    // A pointer is NULL, or a size, a stride, a format or a buffer is invalid.
    NORMALSMITH_ERROR_ARGUMENT = 1,
    // An option is unknown, has an invalid value, or conflicts with another.
    NORMALSMITH_ERROR_OPTION = 2,
    // An input is corrupt, unsupported or too large, or does not suit the options.
    NORMALSMITH_ERROR_INPUT = 3,
    // A file cannot be read or written, or must not be overwritten.
    NORMALSMITH_ERROR_FILE = 4,
    // The options require a GPU, and there is none or it failed.
    NORMALSMITH_ERROR_DEVICE = 5,
    // A defect in the library caused a panic.
    NORMALSMITH_ERROR_INTERNAL = 6,
} NormalsmithStatus;

// The content of an input or a surface.
typedef enum NormalsmithFormat {
    // The input's `name` is the path of an image file.
    NORMALSMITH_FORMAT_PATH = 1,
    // The input's `data` is the content of an image file.
    NORMALSMITH_FORMAT_ENCODED = 2,
    // Unsigned normalized bytes. RGBA is not premultiplied.
    NORMALSMITH_FORMAT_GREY_U8 = 100,
    NORMALSMITH_FORMAT_GREY_ALPHA_U8 = 101,
    NORMALSMITH_FORMAT_RG_U8 = 102,
    NORMALSMITH_FORMAT_RGB_U8 = 103,
    NORMALSMITH_FORMAT_RGBA_U8 = 104,
    // Unsigned normalized words, in native byte order.
    NORMALSMITH_FORMAT_GREY_U16 = 200,
    NORMALSMITH_FORMAT_GREY_ALPHA_U16 = 201,
    NORMALSMITH_FORMAT_RG_U16 = 202,
    NORMALSMITH_FORMAT_RGB_U16 = 203,
    NORMALSMITH_FORMAT_RGBA_U16 = 204,
    // Signed values, such as elevations in meters.
    NORMALSMITH_FORMAT_GREY_I16 = 300,
    NORMALSMITH_FORMAT_GREY_ALPHA_I16 = 301,
    NORMALSMITH_FORMAT_RG_I16 = 302,
    NORMALSMITH_FORMAT_RGB_I16 = 303,
    NORMALSMITH_FORMAT_RGBA_I16 = 304,
    // Floats. NaN is a hole (nodata).
    NORMALSMITH_FORMAT_GREY_F32 = 400,
    NORMALSMITH_FORMAT_GREY_ALPHA_F32 = 401,
    NORMALSMITH_FORMAT_RG_F32 = 402,
    NORMALSMITH_FORMAT_RGB_F32 = 403,
    NORMALSMITH_FORMAT_RGBA_F32 = 404,
    // Blocks of 4x4 texels, linear and unsigned normalized. Only outputs have these formats.
    NORMALSMITH_FORMAT_BC1 = 500,
    NORMALSMITH_FORMAT_BC2 = 501,
    NORMALSMITH_FORMAT_BC3 = 502,
    NORMALSMITH_FORMAT_BC4 = 503,
    NORMALSMITH_FORMAT_BC5 = 504,
    NORMALSMITH_FORMAT_BC7 = 505,
    NORMALSMITH_FORMAT_ASTC_4X4 = 506,
    NORMALSMITH_FORMAT_EAC_R11 = 507,
    NORMALSMITH_FORMAT_EAC_RG11 = 508,
    NORMALSMITH_FORMAT_UASTC = 509,
} NormalsmithFormat;

// Validated options, which run on any number of inputs. Jobs that exist at the same time and have the same device
// options share one GPU device and one thread pool.
typedef struct NormalsmithJob NormalsmithJob;

// The options of a job. Their keys are the program's long options, with `_` or `-`.
typedef struct NormalsmithOptions NormalsmithOptions;

// The surfaces, files, warnings and report of one call. Pointers into it are valid until it is destroyed.
typedef struct NormalsmithResult NormalsmithResult;

// An input: texels, the content of an image file, or a path. Set the fields that do not apply to 0.
typedef struct NormalsmithInput {
    // A file name, from which the names of encoded files derive. Its extension identifies raw samples, and a token
    // such as `_dx` indicates a normal map's green. NULL is "image", except for NORMALSMITH_FORMAT_PATH.
    const char *name;
    // A NormalsmithFormat.
    uint32_t format;
    // The size of the image, in texels.
    uint32_t width;
    uint32_t height;
    // The distance between rows, in bytes. 0: no padding. Negative: the bottom row is first, and the rows are copied.
    ptrdiff_t stride;
    // The buffer's lowest address, at any alignment.
    const void *data;
    // The buffer's length. The last row needs no padding.
    size_t byte_count;
} NormalsmithInput;

// One mipmap level of one layer of a map.
typedef struct NormalsmithSurface {
    // The map's name in the option `maps`, such as "normal".
    const char *map;
    // The index in a texture array or a cube map, and otherwise 0.
    uint32_t layer;
    // The mipmap level, from 0.
    uint32_t level;
    // A NormalsmithFormat.
    uint32_t format;
    // The size of this level, in texels.
    uint32_t width;
    uint32_t height;
    // The distance between rows of texels or blocks, in bytes. A result's rows have no padding. In a caller's buffer,
    // 0 means no padding, and a negative value puts the bottom row first, which block formats do not allow.
    ptrdiff_t stride;
    // The buffer's lowest address, at any alignment.
    void *data;
    // The buffer's length. The last row needs no padding.
    size_t byte_count;
} NormalsmithSurface;

// An encoded output file.
typedef struct NormalsmithFile {
    // The path to which the program would write it, such as "wall_normal.png".
    const char *name;
    // The map that it stores, such as "normal".
    const char *map;
    // The content.
    const void *data;
    size_t byte_count;
} NormalsmithFile;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the NORMALSMITH_ABI_VERSION of the loaded library.
uint32_t normalsmith_get_abi_version(void);

// Returns the release's version, such as "0.2.0", as a static string.
const char *normalsmith_get_version(void);

// Returns the message of this thread's latest failure, in UTF-8, or "". It is valid until the thread's next failure.
const char *normalsmith_get_error_message(void);

// Reads files and directories, and writes their maps as the program does, with its overwrite policy. The option
// `output` names the output file or directory. `options` and `result` may be NULL.
//
// A failed input does not stop the others. The status is then that of the first, the message has a line for each, and
// `result` is set nevertheless. Its report is an array with one object per input.
enum NormalsmithStatus normalsmith_convert_files(const struct NormalsmithOptions *options,
                                                 const char *const *paths,
                                                 size_t path_count,
                                                 bool is_recursive,
                                                 struct NormalsmithResult **result);

// Creates a job. NULL `options` are the defaults.
//
// It loads the images that `blend`, `metallic`, `roughness_base` and `pack` name. A name refers to the one of
// `linked_inputs` that has it, and otherwise to a file. `linked_inputs` may be NULL if `linked_input_count` is 0.
enum NormalsmithStatus normalsmith_create_job(const struct NormalsmithOptions *options,
                                              const struct NormalsmithInput *linked_inputs,
                                              size_t linked_input_count,
                                              struct NormalsmithJob **job);

// Frees the job. Its results stay valid.
void normalsmith_destroy_job(struct NormalsmithJob *job);

// Generates the maps, as the surfaces of `result`. They have the formats that the program stores in the file format
// `ext`: RGB_U8 normals by default, and BC5 with mipmaps for "dds" or "ktx2".
enum NormalsmithStatus normalsmith_generate_maps(const struct NormalsmithJob *job,
                                                 const struct NormalsmithInput *input,
                                                 struct NormalsmithResult **result);

// Analyzes the input, and returns the surfaces that normalsmith_generate_maps would, with NULL `data`. Fails if there
// are several sizes or layers.
enum NormalsmithStatus normalsmith_describe_maps(const struct NormalsmithJob *job,
                                                 const struct NormalsmithInput *input,
                                                 struct NormalsmithResult **result);

// Generates maps directly into the caller's buffers, and leaves the padding between rows unchanged.
//
// `surfaces` lists every level of a map in order, with the format and the size that normalsmith_describe_maps
// returns. No two buffers may overlap, including the input's. If a surface is invalid, nothing is written.
// `result` may be NULL. It has the warnings, the report, and the maps that `surfaces` omits.
enum NormalsmithStatus normalsmith_generate_maps_into(const struct NormalsmithJob *job,
                                                      const struct NormalsmithInput *input,
                                                      const struct NormalsmithSurface *surfaces,
                                                      size_t surface_count,
                                                      struct NormalsmithResult **result);

// Generates the maps, and encodes them as the files of `result`, with the program's names and bytes. It writes no file.
enum NormalsmithStatus normalsmith_encode_files(const struct NormalsmithJob *job,
                                                const struct NormalsmithInput *input,
                                                struct NormalsmithResult **result);

// Identifies the input, as `normalsmith inspect` does. The report is an array with one object per layer. Of `options`,
// which may be NULL, those for decoding and for the device apply.
enum NormalsmithStatus normalsmith_inspect_input(const struct NormalsmithOptions *options,
                                                 const struct NormalsmithInput *input,
                                                 struct NormalsmithResult **result);

// Creates the default options.
enum NormalsmithStatus normalsmith_create_options(struct NormalsmithOptions **options);

// Sets one option. `value` has the command line's syntax, as in "12", "1%" or "normal,ao". A switch is "true" or
// "false", and NULL restores the default. A failure leaves the options unchanged.
enum NormalsmithStatus normalsmith_set_option(struct NormalsmithOptions *options, const char *key, const char *value);

// Sets the options of a JSON object, such as {"strength": 12, "maps": ["normal", "ao"], "blur": null}. A failure
// leaves the options unchanged.
enum NormalsmithStatus normalsmith_set_options_json(struct NormalsmithOptions *options, const char *json);

// Frees the options. Jobs that were created from them stay valid.
void normalsmith_destroy_options(struct NormalsmithOptions *options);

// Returns the surfaces, ordered by size, map, layer and level, and stores their number in `count`. Like the other
// getters, it accepts NULL for either argument, and returns NULL for an empty array.
const struct NormalsmithSurface *normalsmith_get_surfaces(const struct NormalsmithResult *result, size_t *count);

// Returns the encoded files, ordered by size and map, and stores their number in `count`.
const struct NormalsmithFile *normalsmith_get_files(const struct NormalsmithResult *result, size_t *count);

// Returns the messages for the user, in UTF-8, and stores their number in `count`.
const char *const *normalsmith_get_warnings(const struct NormalsmithResult *result, size_t *count);

// Returns the report as JSON, with the keys of the program's `--json`. It is "null" if there is none.
const char *normalsmith_get_report_json(const struct NormalsmithResult *result);

// Frees the result.
void normalsmith_destroy_result(struct NormalsmithResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NORMALSMITH_H */
