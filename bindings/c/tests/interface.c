// Tests the interface from C. It writes files to the working directory, which must be empty.

#include <normalsmith.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT(condition) assert_true(condition, #condition, __LINE__)
#define ASSERT_OK(call) ASSERT((call) == NORMALSMITH_OK)
#define ASSERT_ERROR(status, text, call) \
    ASSERT((call) == NORMALSMITH_ERROR_##status && strstr(normalsmith_get_error_message(), text))

enum { WIDTH = 12, HEIGHT = 5, ROW_BYTES = 3 * WIDTH, PADDING = 0xA5 };

static uint16_t heights[HEIGHT][WIDTH];
static const NormalsmithInput HEIGHTS = {NULL, NORMALSMITH_FORMAT_GREY_U16, WIDTH, HEIGHT, 0, heights, sizeof heights};
static const char RAMP_PGM[] = "P2 4 2 255 0 1 2 3 0 1 2 3 ";
static const NormalsmithInput RAMP = {"ramp.pgm", NORMALSMITH_FORMAT_ENCODED, 0, 0, 0, RAMP_PGM, sizeof RAMP_PGM - 1};

static void assert_true(bool condition, const char *text, int line) {
    if (condition) return;
    fprintf(stderr, "line %d: %s\nlatest error: %s\n", line, text, normalsmith_get_error_message());
    exit(1);
}

static NormalsmithOptions *create_options(const char *json) {
    NormalsmithOptions *options;
    ASSERT_OK(normalsmith_create_options(&options));
    ASSERT_OK(normalsmith_set_options_json(options, json));
    return options;
}

static NormalsmithJob *create_job(const char *json) {
    NormalsmithOptions *options = create_options(json);
    NormalsmithJob *job;
    ASSERT_OK(normalsmith_create_job(options, &RAMP, 1, &job));
    normalsmith_destroy_options(options);
    return job;
}

// The result outlives its job.
static NormalsmithResult *generate_maps(const char *json, const NormalsmithInput *input) {
    NormalsmithJob *job = create_job(json);
    NormalsmithResult *result;
    ASSERT_OK(normalsmith_generate_maps(job, input, &result));
    normalsmith_destroy_job(job);
    return result;
}

static void test_ramp_has_known_normal(void) {
    size_t count;
    NormalsmithResult *result = generate_maps("{\"strength\": 25.5, \"edge\": \"extend\", \"threads\": 1}", &RAMP);
    const NormalsmithSurface *surface = normalsmith_get_surfaces(result, &count);
    ASSERT(count == 1 && !strcmp(surface->map, "normal") && surface->format == NORMALSMITH_FORMAT_RGB_U8);
    ASSERT(surface->width == 4 && surface->height == 2 && surface->stride == 12 && surface->byte_count == 24);
    ASSERT(!memcmp(surface->data, (uint8_t[]){115, 128, 254}, 3));
    ASSERT(strstr(normalsmith_get_report_json(result), "\"kind\":\"height\""));
    ASSERT(!normalsmith_get_files(result, &count) && count == 0);
    ASSERT(!normalsmith_get_warnings(result, &count) && count == 0);
    normalsmith_destroy_result(result);
}

static void test_warning_suggests_an_option(void) {
    size_t count;
    NormalsmithResult *result = generate_maps("{\"strength\": 2, \"edge\": \"extend\"}", &RAMP);
    const char *const *warnings = normalsmith_get_warnings(result, &count);
    ASSERT(count == 1 && strstr(warnings[0], "nearly flat") && strstr(warnings[0], "`strength="));
    normalsmith_destroy_result(result);
}

static void test_linked_input_comes_from_memory(void) {
    NormalsmithResult *result = generate_maps("{\"maps\": \"metallic\", \"metallic\": \"ramp.pgm\"}", &RAMP);
    ASSERT(!memcmp(normalsmith_get_surfaces(result, NULL)->data, (uint8_t[]){0, 1, 2, 3}, 4));
    normalsmith_destroy_result(result);
}

// Exact allocations let the sanitizer detect an access past the last row.
static void test_strides_of_either_sign(void) {
    NormalsmithJob *job = create_job("{}");
    NormalsmithResult *expected = generate_maps("{}", &HEIGHTS);
    const NormalsmithSurface *packed = normalsmith_get_surfaces(expected, NULL);
    for (int signs = 0; signs < 4; signs++) {
        NormalsmithInput input = HEIGHTS;
        NormalsmithSurface surface = *packed;
        const size_t input_stride = sizeof heights[0] + 1, stride = ROW_BYTES + 5;
        input.byte_count = HEIGHT * input_stride - 1;
        surface.byte_count = HEIGHT * stride - 5;
        uint8_t *source = malloc(input.byte_count), *destination = malloc(surface.byte_count);
        memset(destination, PADDING, surface.byte_count);
        for (size_t y = 0; y < HEIGHT; y++) {
            memcpy(source + (signs & 1 ? HEIGHT - 1 - y : y) * input_stride, heights[y], sizeof heights[0]);
        }
        input.data = source;
        input.stride = (ptrdiff_t)input_stride * (signs & 1 ? -1 : 1);
        surface.data = destination;
        surface.stride = (ptrdiff_t)stride * (signs & 2 ? -1 : 1);
        ASSERT_OK(normalsmith_generate_maps_into(job, &input, &surface, 1, NULL));
        for (size_t y = 0; y < HEIGHT; y++) {
            const uint8_t *row = (const uint8_t *)packed->data + y * ROW_BYTES;
            ASSERT(!memcmp(destination + (signs & 2 ? HEIGHT - 1 - y : y) * stride, row, ROW_BYTES));
            ASSERT(y == 0 || (destination[y * stride - 1] == PADDING && destination[y * stride - 5] == PADDING));
        }
        free(source);
        free(destination);
    }
    normalsmith_destroy_result(expected);
    normalsmith_destroy_job(job);
}

static void test_described_mipmaps_receive_blocks(void) {
    const char *json = "{\"ext\": \"dds\", \"maps\": [\"normal\", \"ao\"]}";
    NormalsmithJob *job = create_job(json);
    NormalsmithResult *expected = generate_maps(json, &HEIGHTS), *description, *rest;
    const NormalsmithSurface *generated = normalsmith_get_surfaces(expected, NULL);
    size_t count;
    ASSERT_OK(normalsmith_describe_maps(job, &HEIGHTS, &description));
    NormalsmithSurface surfaces[4];
    memcpy(surfaces, normalsmith_get_surfaces(description, &count), sizeof surfaces);
    ASSERT(count == 8 && surfaces[0].format == NORMALSMITH_FORMAT_BC5 && !surfaces[0].data);
    ASSERT(surfaces[0].height == 8 && surfaces[0].stride == 48 && surfaces[0].byte_count == 96);
    ASSERT(surfaces[3].level == 3 && surfaces[3].width == 1 && surfaces[3].byte_count == 16);
    for (int level = 0; level < 4; level++) surfaces[level].data = malloc(surfaces[level].byte_count);

    ASSERT_ERROR(ARGUMENT, "with 4 levels", normalsmith_generate_maps_into(job, &HEIGHTS, surfaces, 3, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid level 1", normalsmith_generate_maps_into(job, &HEIGHTS, surfaces + 1, 3, NULL));
    surfaces[0].stride *= -1;
    ASSERT_ERROR(ARGUMENT, "block format", normalsmith_generate_maps_into(job, &HEIGHTS, surfaces, 4, NULL));
    surfaces[0].stride *= -1;
    ASSERT_OK(normalsmith_generate_maps_into(job, &HEIGHTS, surfaces, 4, &rest));
    for (int level = 0; level < 4; level++) {
        ASSERT(!memcmp(surfaces[level].data, generated[level].data, generated[level].byte_count));
        free(surfaces[level].data);
    }
    const NormalsmithSurface *occlusion = normalsmith_get_surfaces(rest, &count);
    ASSERT(count == 4 && !strcmp(occlusion->map, "ao"));
    ASSERT(!memcmp(occlusion->data, generated[4].data, generated[4].byte_count));
    normalsmith_destroy_result(rest);
    normalsmith_destroy_result(description);
    normalsmith_destroy_result(expected);
    normalsmith_destroy_job(job);
}

static void test_invalid_options_are_rejected(void) {
    NormalsmithOptions *options = create_options("{\"flip_x\": true, \"flip-x\": null}");
    NormalsmithJob *job;
    ASSERT_ERROR(OPTION, "strenth", normalsmith_set_option(options, "strenth", "1"));
    ASSERT_ERROR(OPTION, "steep", normalsmith_set_option(options, "strength", "steep"));
    ASSERT_ERROR(OPTION, "line 1", normalsmith_set_options_json(options, "{\"blur\": "));
    ASSERT_ERROR(OPTION, "blur", normalsmith_set_options_json(options, "{\"blend\": \"missing.png\", \"blur\": -1}"));
    ASSERT_ERROR(ARGUMENT, "UTF-8", normalsmith_set_option(options, "\xff", "1"));
    ASSERT_OK(normalsmith_create_job(options, NULL, 0, &job));
    normalsmith_destroy_job(job);

    ASSERT_OK(normalsmith_set_option(options, "blend", "missing.png"));
    ASSERT_ERROR(FILE, "missing.png", normalsmith_create_job(options, NULL, 0, &job));
    ASSERT(!job);
    ASSERT_OK(normalsmith_set_option(options, "blend", NULL));
    ASSERT_OK(normalsmith_set_option(options, "compress", "bc5"));
    ASSERT_ERROR(OPTION, "PNG cannot store BC5", normalsmith_create_job(options, NULL, 0, &job));
    normalsmith_destroy_options(options);
}

static void test_null_arguments_are_rejected(void) {
    NormalsmithOptions *options = create_options("{}");
    NormalsmithJob *job = create_job("{}"), *other_job;
    NormalsmithResult *result;
    const char *null_path = NULL;
    size_t count;
    ASSERT_ERROR(ARGUMENT, "invalid options", normalsmith_create_options(NULL));
    ASSERT_ERROR(ARGUMENT, "invalid options", normalsmith_set_option(NULL, "blur", "1"));
    ASSERT_ERROR(ARGUMENT, "invalid key", normalsmith_set_option(options, NULL, "1"));
    ASSERT_ERROR(ARGUMENT, "invalid json", normalsmith_set_options_json(options, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid job", normalsmith_create_job(NULL, NULL, 0, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid linked_inputs", normalsmith_create_job(NULL, NULL, 1, &other_job));
    ASSERT_ERROR(ARGUMENT, "overflows", normalsmith_create_job(NULL, &RAMP, SIZE_MAX, &other_job));
    ASSERT_ERROR(ARGUMENT, "invalid job", normalsmith_generate_maps(NULL, &RAMP, &result));
    ASSERT_ERROR(ARGUMENT, "invalid input", normalsmith_describe_maps(job, NULL, &result));
    ASSERT_ERROR(ARGUMENT, "invalid result", normalsmith_encode_files(job, &RAMP, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid surfaces", normalsmith_generate_maps_into(job, &RAMP, NULL, 1, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid input", normalsmith_inspect_input(NULL, NULL, &result));
    ASSERT_ERROR(ARGUMENT, "invalid paths", normalsmith_convert_files(NULL, NULL, 1, false, NULL));
    ASSERT_ERROR(ARGUMENT, "invalid path:", normalsmith_convert_files(NULL, &null_path, 1, false, NULL));
    ASSERT(!result && !normalsmith_get_surfaces(NULL, &count) && count == 0);
    ASSERT(!strcmp(normalsmith_get_report_json(NULL), "null"));
    normalsmith_destroy_result(NULL);
    normalsmith_destroy_job(NULL);
    normalsmith_destroy_options(NULL);
    normalsmith_destroy_job(job);
    normalsmith_destroy_options(options);
}

// Asserts that a valid input and a valid surface are rejected after `change`, and that nothing is written.
#define ASSERT_REJECTED(status, text, change) do { \
    NormalsmithInput input = HEIGHTS; \
    NormalsmithSurface surface = {"normal", 0, 0, NORMALSMITH_FORMAT_RGB_U8, WIDTH, HEIGHT, 0, normals, sizeof normals}; \
    change; \
    ASSERT_ERROR(status, text, normalsmith_generate_maps_into(job, &input, &surface, 1, NULL)); \
    ASSERT(!memcmp(normals, zeros, sizeof normals)); \
} while (0)

static void test_invalid_buffers_are_rejected(void) {
    static uint8_t normals[HEIGHT * ROW_BYTES], zeros[sizeof normals];
    NormalsmithJob *job = create_job("{}");
    ASSERT_REJECTED(ARGUMENT, "invalid data", input.data = NULL);
    ASSERT_REJECTED(ARGUMENT, "got 0", input.format = 0);
    ASSERT_REJECTED(ARGUMENT, "block format", input.format = NORMALSMITH_FORMAT_BC4);
    ASSERT_REJECTED(ARGUMENT, "invalid name", input.format = NORMALSMITH_FORMAT_PATH);
    ASSERT_REJECTED(ARGUMENT, "no texels", input.height = 0);
    ASSERT_REJECTED(ARGUMENT, "expected 120 bytes, got 119", input.byte_count--);
    ASSERT_REJECTED(ARGUMENT, "at least 24 bytes, got 23", input.stride = -23);
    ASSERT_REJECTED(ARGUMENT, "too short", input.stride = PTRDIFF_MIN);
    ASSERT_REJECTED(ARGUMENT, "too short", input.width = input.height = UINT32_MAX);
    ASSERT_REJECTED(ARGUMENT, "overflows", input.byte_count = SIZE_MAX);
    ASSERT_REJECTED(INPUT, "unknown format", (input = RAMP, input.data = "this is not an image file at all"));
    ASSERT_REJECTED(INPUT, "empty", (input = RAMP, input.data = NULL, input.byte_count = 0));
    ASSERT_REJECTED(FILE, "ramp.pgm", (input = RAMP, input.format = NORMALSMITH_FORMAT_PATH));
    ASSERT_REJECTED(ARGUMENT, "surface 0: invalid data", surface.data = NULL);
    ASSERT_REJECTED(ARGUMENT, "invalid map", surface.map = NULL);
    ASSERT_REJECTED(ARGUMENT, "`normals`", surface.map = "normals");
    ASSERT_REJECTED(ARGUMENT, "not among", surface.map = "ao");
    ASSERT_REJECTED(ARGUMENT, "invalid layer", surface.layer = 1);
    ASSERT_REJECTED(ARGUMENT, "invalid level", surface.level = UINT32_MAX);
    ASSERT_REJECTED(ARGUMENT, "expected 12x5 Rgb U8, got 12x5 Rg U8", surface.format = NORMALSMITH_FORMAT_RG_U8);
    ASSERT_REJECTED(ARGUMENT, "got 11x5", surface.width--);
    ASSERT_REJECTED(ARGUMENT, "too short", surface.byte_count--);
    ASSERT_REJECTED(ARGUMENT, "too short", surface.stride = PTRDIFF_MAX);
    ASSERT_REJECTED(ARGUMENT, "overlaps", input.data = normals + 1);
    normalsmith_destroy_job(job);
}

static void test_converted_file_equals_encoded_one(void) {
    FILE *stream = fopen("ramp.pgm", "wb");
    ASSERT(stream && fputs(RAMP_PGM, stream) >= 0 && !fclose(stream));
    const char *json = "{\"ext\": \"tiff\", \"green\": \"down\"}", *paths[] = {"missing.png", "ramp.pgm"};
    NormalsmithOptions *options = create_options(json);
    NormalsmithJob *job = create_job(json);
    NormalsmithResult *result;
    ASSERT_ERROR(FILE, "missing.png", normalsmith_convert_files(options, paths, 2, false, &result));
    ASSERT(strstr(normalsmith_get_report_json(result), "\"error\":\"missing.png"));
    ASSERT(strstr(normalsmith_get_report_json(result), "\"outputs\":[\"ramp_normal.tif\"]"));
    normalsmith_destroy_result(result);
    ASSERT_OK(normalsmith_convert_files(options, paths + 1, 1, false, NULL));
    ASSERT_OK(normalsmith_set_option(options, "invert", "true"));
    ASSERT_ERROR(FILE, "`overwrite`", normalsmith_convert_files(options, paths + 1, 1, false, NULL));
    ASSERT_ERROR(INPUT, "no images", normalsmith_convert_files(options, NULL, 0, false, NULL));

    char content[4096];
    ASSERT_OK(normalsmith_encode_files(job, &RAMP, &result));
    const NormalsmithFile *file = normalsmith_get_files(result, NULL);
    ASSERT((stream = fopen(file->name, "rb")) && fread(content, 1, sizeof content, stream) == file->byte_count);
    ASSERT(!fclose(stream) && !memcmp(content, file->data, file->byte_count) && !strcmp(file->map, "normal"));
    normalsmith_destroy_result(result);

    const NormalsmithInput input = {.name = "ramp_normal.tif", .format = NORMALSMITH_FORMAT_PATH};
    ASSERT_OK(normalsmith_inspect_input(NULL, &input, &result));
    ASSERT(strstr(normalsmith_get_report_json(result), "\"green\":\"down\""));
    normalsmith_destroy_result(result);
    normalsmith_destroy_job(job);
    normalsmith_destroy_options(options);
}

int main(void) {
    for (int index = 0; index < WIDTH * HEIGHT; index++) heights[index / WIDTH][index % WIDTH] = (uint16_t)(index * index * 17);
    ASSERT(normalsmith_get_abi_version() == NORMALSMITH_ABI_VERSION && strchr(normalsmith_get_version(), '.'));
    ASSERT(!*normalsmith_get_error_message());
    test_ramp_has_known_normal();
    test_warning_suggests_an_option();
    test_linked_input_comes_from_memory();
    test_strides_of_either_sign();
    test_described_mipmaps_receive_blocks();
    test_invalid_options_are_rejected();
    test_null_arguments_are_rejected();
    test_invalid_buffers_are_rejected();
    test_converted_file_equals_encoded_one();
    return 0;
}
