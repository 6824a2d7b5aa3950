#include "video/source/guard.h"

#include <stdio.h>
#include <stdlib.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "video/compat.h"
#include "video/name.h"

static const struct {
    const char *demuxer, *extensions, *description;
    bool passes_tls_options; /* to the connections that it makes */
} lists[] = {
    {"hls", "m3u8,m3u", "an HLS playlist", true},
    {"dash", "mpd", "a DASH manifest"},
    {"concat", "ffconcat,ffcat,concat", "a concat list"},
    {"sdp", "sdp", "an SDP description"},
    {"imf", "xml", "an IMF playlist"},
};

static const char plain_protocols[] = "http,tcp,rtp,udp,crypto,data,httpproxy";

static bool has_option(const yf_source *source, const char *key)
{
    return av_dict_get(source->options, key, NULL, 0) != NULL;
}

/* The URL from its scheme on, if that uses TLS; or else NULL. The slashes after it are optional. */
static const char *tls_part(const char *url)
{
    static const char *const schemes[] = {"https:", "tls:", "rtsps:", "rtmps:"};
    const char *part = NULL;
    for (size_t i = 0; !part && i < FF_ARRAY_ELEMS(schemes); i++)
        part = strstr(url, schemes[i]);
    return part;
}

/* ---- Certificates ---- */

/* The key of source->tls that holds the user's own choice; FFmpeg ignores it. */
static const char chosen[] = "tls_verify_is_chosen";

static bool has_chosen(const yf_source *source)
{
    return av_dict_get(source->tls, chosen, NULL, 0);
}

yf_status guard_part(const yf_source *source, const char *url, yf_error *error)
{
    if (!tls_part(url) || has_chosen(source))
        return YF_OK;
    char host[256];
    av_url_split(NULL, 0, NULL, 0, host, sizeof host, NULL, NULL, 0, tls_part(url));
    const bool is_numeric = host[0] && (strchr(host, ':') || !host[strspn(host, "0123456789.")]);
    if (tls_checks_host(is_numeric))
        return YF_OK;
    return fail(
        error, YF_ERROR_IO,
        "this FFmpeg's OpenSSL would accept a certificate that is another host's; use FFmpeg "
        "%d or one with GnuTLS, or go on unverified with the input option tls_verify=0",
        8 + is_numeric);
}

/* Older versions of the RTSP demuxer hand no option on to TLS, and so verify nothing. */
static yf_status guard_rtsps(const yf_source *source, yf_error *error)
{
    const AVInputFormat *rtsp = av_find_input_format("rtsp");
    if (!rtsp || !av_stristart(source->url, "rtsps:", NULL) || TLS_VERIFIES_BY_DEFAULT ||
        !strcmp(av_dict_get(source->tls, "tls_verify", NULL, 0)->value, "0") ||
        av_opt_find((void *)&rtsp->priv_class, "tls_verify", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ))
        return YF_OK;
    return fail(error, YF_ERROR_IO,
                "this FFmpeg verifies no certificate for RTSPS; use a newer one, or go on "
                "unverified with the input option tls_verify=0");
}

yf_status guard_connections(yf_source *source, yf_error *error)
{
    static const char *const keys[] = {"tls_verify", "ca_file",  "cafile",
                                       "cert_file",  "key_file", "verifyhost"};
    if (source->place == PLACE_PATTERN)
        return YF_OK;
    const char *authorities = getenv("SSL_CERT_FILE");
    int result = av_dict_set(&source->tls, "tls_verify", "1", 0);
    if (authorities && authorities[0] && !has_option(source, "cafile"))
        result |= av_dict_set(&source->tls, "ca_file", authorities, 0);
    if (has_option(source, "tls_verify"))
        result |= av_dict_set(&source->tls, chosen, "1", 0);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(keys); i++) {
        const AVDictionaryEntry *given = av_dict_get(source->options, keys[i], NULL, 0);
        if (given)
            result |= av_dict_set(&source->tls, keys[i], given->value, 0);
    }
    if (result < 0)
        return out_of_memory(error);
    TRY(guard_rtsps(source, error));
    /* Where no certificate can be verified, a redirection must not lead to one either. */
    if (av_stristart(source->url, "http:", NULL) && guard_part(source, "https://", NULL) &&
        av_dict_set(&source->options, "protocol_whitelist", plain_protocols,
                    AV_DICT_DONT_OVERWRITE) < 0)
        return out_of_memory(error);
    return source->place == PLACE_FILE ? YF_OK : guard_part(source, source->url, error);
}

yf_status guard_explain_failure(const yf_source *source, yf_status status, int result,
                                yf_error *error)
{
    if (status != YF_OK && error && result == AVERROR(EIO) && tls_part(source->url))
        av_strlcat(error->message,
                   "; the server's certificate may be untrusted, out of date or another host's "
                   "(the input option ca_file names an authority to trust)",
                   sizeof error->message);
    return status;
}

/* ---- Lists ---- */

static bool is_named_as(const yf_source *source, const char *extensions)
{
    char path[4096];
    av_strlcpy(path, source->place == PLACE_PIPE ? source->input->name : source->url, sizeof path);
    if (is_url(path) && source->place != PLACE_FILE)
        path[strcspn(path, "?#")] = '\0';
    return av_match_ext(path, extensions);
}

static yf_status set_list(char **list, const char *protocols, yf_error *error)
{
    *list = av_strdup(protocols);
    return *list ? YF_OK : out_of_memory(error);
}

yf_status guard_demuxer(const yf_source *source, const AVInputFormat *kind, AVFormatContext *format,
                        yf_error *error)
{
    /* With a whitelist of their own, users have said what it may reach. */
    const char *options = source->input->ffmpeg_options;
    const bool has_whitelist = options && strstr(options, "protocol_whitelist=");
    const bool has_bytes = input_has_bytes(source->input);
    if (has_bytes && has_whitelist)
        return reject(error, "an input given as bytes reaches nothing else, so it cannot have the "
                             "option protocol_whitelist");
    if (!kind || has_whitelist)
        return YF_OK;
    size_t i = 0;
    while (i < FF_ARRAY_ELEMS(lists) && !av_match_name(lists[i].demuxer, kind->name))
        i++;
    if (i == FF_ARRAY_ELEMS(lists))
        return set_list(&format->protocol_whitelist, "none", error);
    if (has_bytes)
        return fail(error, YF_ERROR_IO,
                    "it is %s, which would read other files or addresses; an input given as bytes "
                    "reaches nothing else",
                    lists[i].description);

    /* A web server names its playlists as it likes, and they cannot reach this machine's files. */
    const bool is_on_the_web =
        source->place == PLACE_URL && av_stristart(source->url, "http", NULL);
    if (!is_on_the_web && !is_named_as(source, lists[i].extensions))
        return fail(error, YF_ERROR_IO,
                    "it is %s, which would read other files or addresses; to allow that, give it "
                    "a name that ends in .%.*s",
                    lists[i].description, (int)strcspn(lists[i].extensions, ","),
                    lists[i].extensions);
    if (source->place == PLACE_FILE || source->place == PLACE_PIPE)
        return set_list(&format->protocol_whitelist, "file,crypto,data,rtp,udp", error);

    const bool can_verify = lists[i].passes_tls_options || TLS_VERIFIES_BY_DEFAULT;
    if (!can_verify && !has_chosen(source) && tls_part(source->url))
        return fail(error, YF_ERROR_IO,
                    "it is %s, for whose parts this FFmpeg verifies no certificate; go on "
                    "unverified with the input option tls_verify=0",
                    lists[i].description);
    /* A blacklist would say this more simply, but FFmpeg 5.1 leaks a copy of it for each part. */
    const bool allows_tls =
        (can_verify || has_chosen(source)) && !guard_part(source, "https://", NULL);
    const char *own = avio_find_protocol_name(source->url);
    char protocols[128];
    snprintf(protocols, sizeof protocols, "%s,%s%s", own ? own : "http", plain_protocols,
             allows_tls ? ",https,tls" : "");
    return set_list(&format->protocol_whitelist, protocols, error);
}
