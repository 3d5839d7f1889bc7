// Generates normals from heights in memory, into a buffer with padded rows. Writes ripple.pgm and ripple_normal.ppm.

#include <normalsmith.h>
#include <stdio.h>

enum { WIDTH = 100, HEIGHT = 60, STRIDE = 512 };

static uint8_t heights[HEIGHT][WIDTH];
static uint8_t normals[HEIGHT][STRIDE];

static bool write_pnm(const char *path, int channel_count, const void *rows, size_t stride) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    fprintf(file, "P%d %d %d 255\n", channel_count == 1 ? 5 : 6, WIDTH, HEIGHT);
    for (size_t y = 0; y < HEIGHT; y++) fwrite((const char *)rows + y * stride, (size_t)channel_count, WIDTH, file);
    bool has_error = ferror(file);
    return fclose(file) == 0 && !has_error;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int phase = ((x - 50) * (x - 50) + (y - 30) * (y - 30)) / 4 % 510;
            heights[y][x] = (uint8_t)(phase < 256 ? phase : 510 - phase);
        }
    }
    NormalsmithInput input = {.format = NORMALSMITH_FORMAT_GREY_U8, .width = WIDTH, .height = HEIGHT,
                              .data = heights, .byte_count = sizeof heights};
    NormalsmithSurface surface = {.map = "normal", .format = NORMALSMITH_FORMAT_RGB_U8, .width = WIDTH, .height = HEIGHT,
                                  .stride = STRIDE, .data = normals, .byte_count = sizeof normals};

    NormalsmithOptions *options = NULL;
    NormalsmithJob *job = NULL;
    bool has_failed = normalsmith_create_options(&options)
        || normalsmith_set_option(options, "strength", "12")
        || normalsmith_set_option(options, "blur", "1.5")
        || normalsmith_create_job(options, NULL, 0, &job)
        || normalsmith_generate_maps_into(job, &input, &surface, 1, NULL);
    normalsmith_destroy_job(job);
    normalsmith_destroy_options(options);
    if (has_failed) {
        fprintf(stderr, "error: %s\n", normalsmith_get_error_message());
        return 1;
    }
    if (!write_pnm("ripple.pgm", 1, heights, WIDTH) || !write_pnm("ripple_normal.ppm", 3, normals, STRIDE)) {
        perror("error: cannot write the images");
        return 1;
    }
    return 0;
}
