#include "video/name.h"

#include <string.h>

#include <libavformat/avio.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/common.h>
#include <yuvfuse/video.h>

#include "system/paths.h"

static const char hidden[] = "***";

/* Also those that a demuxer handles, and the usual ones that a build of FFmpeg may lack. */
static bool has_known_scheme(const char *name)
{
    const char *protocol = avio_find_protocol_name(name);
    if (protocol)
        return strcmp(protocol, "file") != 0;
    char scheme[12];
    av_strlcpy(scheme, name, FFMIN(strcspn(name, ":") + 1, sizeof scheme));
    return av_match_name(scheme, "rtsp,rtsps,satip,https,rtmps,sftp,smb,srt,async,cache,concat,"
                                 "concatf,icecast,mmsh,mmst,rist,rtmpe,rtmpt,rtmpte,rtmpts");
}

bool is_url(const char *name)
{
    const char *slash = strchr(name, '/');
    if (slash && slash > name && slash[-1] == ':' && slash[1] == '/')
        return !yf_is_absolute(name); /* as C://clips is on Windows */
    return has_known_scheme(name) && !yf_path_exists(name);
}

/* What follows the scheme and its slashes. There may be several schemes, as in "cache:http://". */
static const char *start_of_authority(const char *url)
{
    const char *slash = strchr(url, '/');
    const bool ends_scheme =
        slash && slash > url && slash[-1] == ':' && slash < url + strcspn(url, "?#@");
    if (ends_scheme)
        return slash + 1 + (slash[1] == '/');
    const char *colon = strchr(url, ':');
    return colon ? colon + 1 : url;
}

/* The "@" that ends the user and the password, or NULL. People type passwords unescaped, so one may
 * hold "@", "/", "?" or "#". What follows a colon counts as a password unless it is a port. */
static const char *end_of_credentials(const char *authority)
{
    const size_t length = strcspn(authority, "/?#");
    const char *end = NULL, *colon = NULL;
    for (const char *at = authority; at < authority + length; at++) {
        if (*at == '@')
            end = at;
        if (*at == ':' || *at == ']')
            colon = *at == ':' ? at : NULL;
    }
    if (end || !colon)
        return end;
    const bool is_port = colon + 1 + strspn(colon + 1, "0123456789") == authority + length;
    return is_port ? NULL : strrchr(authority, '@');
}

/* Keeps the keys, so that people can still tell what kind of URL it is. A lone word is a token. */
static void print_query(AVBPrint *out, const char *query)
{
    while (*query) {
        av_bprint_chars(out, *query++, 1);
        const size_t length = strcspn(query, "&"), key = strcspn(query, "=&");
        const bool has_value = key + 1 < length && query[key + 1] != '=';
        av_bprintf(out, "%.*s%s", has_value ? (int)key + 1 : 0, query, length ? hidden : "");
        query += length;
    }
}

/* Some cameras and servers put their secret in the path, as in "/user=admin_password=secret". */
static const char *start_of_query(const char *path)
{
    static const char *const keys[] = {"password=", "pwd=", "token=", "sessionid="};
    const char *start = path + strcspn(path, "?#");
    for (size_t i = 0; i < FF_ARRAY_ELEMS(keys); i++) {
        const char *key = av_stristr(path, keys[i]);
        if (key && key > path && key < start)
            start = key - 1;
    }
    return start;
}

static void print_url(AVBPrint *out, const char *name)
{
    const char *rest = start_of_authority(name), *credentials_end = end_of_credentials(rest);
    av_bprintf(out, "%.*s", (int)(rest - name), name);
    if (credentials_end) { /* a user with no password is a token */
        const char *colon = memchr(rest, ':', (size_t)(credentials_end - rest));
        const bool has_password = colon && colon + 1 < credentials_end;
        av_bprintf(out, "%.*s%s", has_password ? (int)(colon + 1 - rest) : 0, rest, hidden);
        rest = credentials_end;
    }
    const char *query = start_of_query(rest);
    av_bprintf(out, "%.*s", (int)(query - rest), rest);
    print_query(out, query);
}

/* The protocol "concat:" takes paths and URLs with bars between them. */
static void print_list(AVBPrint *out, const char *list)
{
    char *copy = av_strdup(list), *rest = copy;
    for (const char *part; (part = av_strtok(NULL, "|", &rest));) {
        av_bprint_chars(out, '|', part != copy);
        if (is_url(part))
            print_url(out, part);
        else
            av_bprintf(out, "%s", part);
    }
    av_free(copy);
}

size_t yf_redact(const char *name, char *text, size_t capacity)
{
    AVBPrint out;
    if (text && capacity)
        av_bprint_init_for_buffer(&out, text, (unsigned)FFMIN(capacity, INT32_MAX));
    else
        av_bprint_init(&out, 0, AV_BPRINT_SIZE_COUNT_ONLY);
    const char *list;
    if (name && !is_url(name)) {
        av_bprintf(&out, "%s", name);
    } else if (name && av_strstart(name, "concat:", &list)) {
        av_bprintf(&out, "concat:");
        print_list(&out, list);
    } else if (name) {
        print_url(&out, name);
    }
    return out.len;
}
