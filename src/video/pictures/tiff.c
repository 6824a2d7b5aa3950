/* The pages of a TIFF or a BigTIFF, through libtiff. */
#include <libavutil/avstring.h>

#include "video/pictures/kind.h"
#include "video/pictures/page.h"

typedef struct yf_tiff {
    TIFF *file;
    uint64_t *pages; /* where each one's directory is */
    yf_tiff_log log;
} yf_tiff;

/* ---- What libtiff calls ---- */

static tmsize_t read_file(thandle_t io, void *data, tmsize_t size)
{
    const int got = avio_read(io, data, (int)FFMIN(size, INT_MAX));
    return FFMAX(got, 0);
}

static tmsize_t write_nothing(thandle_t io, void *data, tmsize_t size)
{
    (void)io, (void)data, (void)size;
    return -1;
}

static toff_t file_size(thandle_t io) { return (toff_t)avio_size(io); }

static toff_t seek_file(thandle_t io, toff_t offset, int whence)
{
    if (whence != SEEK_SET)
        offset += whence == SEEK_END ? file_size(io) : (toff_t)avio_tell(io);
    const bool is_there = offset <= INT64_MAX / 2 && avio_seek(io, (int64_t)offset, SEEK_SET) >= 0;
    return is_there ? offset : (toff_t)-1;
}

static int close_nothing(thandle_t io)
{
    (void)io;
    return 0;
}

/* Returning 1 keeps a message from the process's own handlers, which would print it. */
static int hear_error(TIFF *file, void *opaque, const char *module, const char *format,
                      va_list arguments)
{
    (void)file, (void)module;
    yf_tiff_log *log = opaque;
    log->has_damage = true;
    if (!log->first_error[0])
        vsnprintf(log->first_error, sizeof log->first_error, format, arguments);
    return 1;
}

/* The decoders of JPEG, fax and PackBits only warn of bad data, and carry on. */
static int hear_warning(TIFF *file, void *opaque, const char *module, const char *format,
                        va_list arguments)
{
    (void)file, (void)arguments;
    yf_tiff_log *log = opaque;
    log->has_damage |= module && (av_match_name(module, "JPEGLib,LibJpeg,PackBitsDecode") ||
                                  av_strstart(module, "Fax", NULL));
    log->has_unnamed_samples |= strstr(format, "as ExtraSamples") != NULL;
    return 1;
}

/* ---- Finding the pages ---- */

static bool is_page(TIFF *file)
{
    return !(tiff_long(file, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

/* A microscope slide from Aperio has one picture, but does not mark its smaller copies. */
static bool is_slide(TIFF *file)
{
    const char *description = NULL;
    return TIFFIsTiled(file) && TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &description) &&
           av_strstart(description, "Aperio ", NULL);
}

static yf_status add_page(yf_album *album, uint64_t directory, yf_error *error)
{
    yf_tiff *tiff = album->state;
    int count = (int)album->facts.count;
    const bool is_added = av_dynarray2_add((void **)&tiff->pages, &count, sizeof directory,
                                           (const uint8_t *)&directory);
    album->facts.count = count;
    return is_added ? YF_OK : out_of_memory(error);
}

/* In TIFF/EP the first directory is a preview, and the picture is in a directory below it. A file
 * with nothing but a reduced picture gives that. */
static uint64_t find_main_picture(TIFF *file, uint64_t first)
{
    for (int i = 0; TIFFSetSubDirectory(file, first); i++) {
        uint16_t count = 0;
        const uint64_t *below = NULL;
        if (!TIFFGetField(file, TIFFTAG_SUBIFD, &count, &below) || i >= count)
            break;
        const uint64_t directory = below[i];
        if (TIFFSetSubDirectory(file, directory) && is_page(file))
            return directory;
    }
    return first;
}

static yf_status list_pages(yf_album *album, yf_error *error)
{
    TIFF *file = ((yf_tiff *)album->state)->file;
    const uint64_t first = TIFFCurrentDirOffset(file);
    album->facts.count = 0;
    do {
        if (is_page(file))
            TRY(add_page(album, TIFFCurrentDirOffset(file), error));
        if (TIFFLastDirectory(file) || is_slide(file))
            break;
        album->facts.lost = album->facts.has_lost_more = !TIFFReadDirectory(file);
    } while (!album->facts.lost);
    return album->facts.count ? YF_OK : add_page(album, find_main_picture(file, first), error);
}

/* ---- The album ---- */

/* libtiff takes a failure to read for damage in the file, so that is looked for first. */
static yf_status check_read(const yf_album *album, bool has_worked, yf_error *error)
{
    const yf_tiff *tiff = album->state;
    TRY(check_av(album->io->error == AVERROR_EOF ? 0 : album->io->error, "read it", error));
    return has_worked
               ? YF_OK
               : fail(error, YF_ERROR_IO, "cannot read it as TIFF: %s", tiff->log.first_error);
}

/* A tag that libtiff finds fault with and does without is no damage to the picture. */
static yf_status turn_to(yf_album *album, int64_t index, yf_error *error)
{
    yf_tiff *tiff = album->state;
    tiff->log = (yf_tiff_log){0};
    TRY(check_read(album, TIFFSetSubDirectory(tiff->file, tiff->pages[index]), error));
    tiff->log = (yf_tiff_log){.has_unnamed_samples = tiff->log.has_unnamed_samples};
    return YF_OK;
}

static yf_status open_tiff(yf_album *album, yf_error *error)
{
    yf_tiff *tiff = album->state;
    album->facts.container = album->facts.codec = "tiff";
    TRY(check_av((int)avio_seek(album->io, 0, SEEK_SET), "read it", error));
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return out_of_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, hear_error, &tiff->log);
    TIFFOpenOptionsSetWarningHandlerExtR(options, hear_warning, &tiff->log);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, INT_MAX);
    tiff->file = TIFFClientOpenExt("TIFF", "rm", album->io, read_file, write_nothing, seek_file,
                                   close_nothing, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    TRY(check_read(album, tiff->file, error));
    TRY(list_pages(album, error));
    TRY(turn_to(album, 0, error));
    return page_check(tiff->file, error);
}

static yf_status decode_tiff(yf_album *album, int64_t index, AVFrame *frame, bool *is_damaged,
                             yf_error *error)
{
    yf_tiff *tiff = album->state;
    TRY(turn_to(album, index, error));
    const yf_status status = page_decode(tiff->file, &tiff->log, frame, error);
    *is_damaged = tiff->log.has_damage;
    TRY(check_read(album, true, error));
    return status;
}

static void close_tiff(yf_album *album)
{
    yf_tiff *tiff = album->state;
    if (tiff->file)
        TIFFClose(tiff->file);
    av_free(tiff->pages);
}

const yf_album_kind tiff_kind = {sizeof(yf_tiff), open_tiff, decode_tiff, close_tiff};
