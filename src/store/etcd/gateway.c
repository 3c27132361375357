#include "store/etcd/gateway.h"

#include "base/error.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long a member may stay silent before the next is tried. It doubles with each round. */
#define FIRST_WAIT (2000 * MILLISECOND)
#define PAUSE_BETWEEN_ROUNDS (200 * MILLISECOND)

/* gRPC's status codes, which the gateway passes on. */
enum {
    CODE_INVALID_ARGUMENT = 3,
    CODE_PERMISSION_DENIED = 7,
    CODE_RESOURCE_EXHAUSTED = 8,
    CODE_FAILED_PRECONDITION = 9,
    CODE_OUT_OF_RANGE = 11,
    CODE_UNAUTHENTICATED = 16,
};

typedef enum {
    ANSWERED,
    REFUSED,    /* by the cluster, so another member would say the same */
    SILENT,     /* or without a leader, which may pass */
    UNUSABLE,   /* nothing listens there, or not etcd, or TLS failed */
    LOGGED_OUT, /* it wants the user to log in again */
} outcome;

typedef struct {
    outcome result;
    json_t *reply;
    char cause[300];
} attempt;

static CURLcode curl_started;

static void start_curl(void)
{
    curl_started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

static int close_on_exec(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context, (void)purpose;
    return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

static bool configure_curl(gateway *link)
{
    CURL *curl = link->curl;
    const etcd_address *address = &link->address;
    /* An empty proxy overrides $http_proxy and its kin, which would be shown every pool's key. */
    return !(curl_easy_setopt(curl, CURLOPT_PROXY, "") ||
             curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
             curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L) ||
             curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) ||
             curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, close_on_exec) ||
             curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, link->curl_message) ||
             curl_easy_setopt(curl, CURLOPT_SSLCERT, address->certificate_file) ||
             curl_easy_setopt(curl, CURLOPT_SSLKEY, address->key_file) ||
             /* Without a pass phrase, an encrypted key makes OpenSSL prompt at the terminal. */
             curl_easy_setopt(curl, CURLOPT_KEYPASSWD, "") ||
             (address->authority_file &&
              (curl_easy_setopt(curl, CURLOPT_CAINFO, address->authority_file) ||
               curl_easy_setopt(curl, CURLOPT_CAPATH, NULL))));
}

idmint_status gateway_open(gateway *link, const char *location, uint64_t time_limit_milliseconds,
                           idmint_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    link->timer.limit = (int64_t)time_limit_milliseconds * MILLISECOND;
    idmint_status status = address_parse(&link->address, location, error);
    if (status != IDMINT_OK)
        return status;
    const curl_version_info_data *loaded = curl_version_info(CURLVERSION_FIRST);
    if (loaded->version_num < CURL_VERSION_BITS(7, 87, 0))
        return fail(error, IDMINT_SYSTEM,
                    "the etcd store needs libcurl 7.87 or later, and this system has %s; install "
                    "a later one",
                    loaded->version);
    link->curl = curl_started == CURLE_OK ? curl_easy_init() : NULL;
    if (!link->curl || !configure_curl(link))
        return fail(error, IDMINT_SYSTEM, "cannot set up libcurl for the etcd store");
    return IDMINT_OK;
}

void gateway_close(gateway *link, bool forked)
{
    /* libcurl cannot let go of a connection without ending the parent's TLS session on it. */
    if (!forked)
        curl_easy_cleanup(link->curl);
    free(link->token);
    address_free(&link->address);
}

int64_t reply_number(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? strtoll(text, NULL, 10) : 0;
}

int64_t reply_revision(const json_t *reply)
{
    return reply_number(json_object_get(reply, "header"), "revision");
}

static void log_out(gateway *link)
{
    free(link->token);
    link->token = NULL;
    link->logged_in = false;
}

/* Only the first of these has a status code of its own. */
static bool asks_to_log_in(json_int_t code, const char *message)
{
    return code == CODE_UNAUTHENTICATED ||                     /* the token expired or is unknown */
           strstr(message, "revision of auth store is old") || /* a user or role has changed */
           strstr(message, "revision in header is old") ||     /* the same, from older releases */
           strstr(message, "user name is empty");              /* authentication was turned on */
}

static outcome judge_error(gateway *link, json_int_t code, const char *message)
{
    if (link->logged_in && asks_to_log_in(code, message))
        return LOGGED_OUT;
    /* After a restore, a revision that was just read may lie in the future. */
    link->compacted = code == CODE_OUT_OF_RANGE && strstr(message, "required revision");
    if (code == CODE_RESOURCE_EXHAUSTED)
        return strstr(message, "too many requests") ? SILENT : REFUSED;
    return code == CODE_INVALID_ARGUMENT || code == CODE_PERMISSION_DENIED ||
                   code == CODE_FAILED_PRECONDITION || code == CODE_OUT_OF_RANGE ||
                   code == CODE_UNAUTHENTICATED
               ? REFUSED
               : SILENT;
}

static void judge_reply(gateway *link, const char *body, size_t size, attempt *tried)
{
    long http_status = 0;
    curl_easy_getinfo(link->curl, CURLINFO_RESPONSE_CODE, &http_status);
    json_t *reply = json_loadb(body, size, 0, NULL);
    const json_t *header = json_object_get(reply, "header");
    if (http_status == 200 && json_is_object(header)) {
        const char *cluster_id = json_string_value(json_object_get(header, "cluster_id"));
        snprintf(link->cluster_id, sizeof link->cluster_id, "%s", cluster_id ? cluster_id : "");
        link->term = reply_number(header, "raft_term");
        *tried = (attempt){.result = ANSWERED, .reply = reply};
        return;
    }
    const char *message = json_string_value(json_object_get(reply, "message"));
    json_int_t code = json_integer_value(json_object_get(reply, "code"));
    if (message && code) {
        tried->result = judge_error(link, code, message);
        snprintf(tried->cause, sizeof tried->cause, "%s%s",
                 excerpt_of(message, strlen(message)).text,
                 strstr(message, "space exceeded")
                     ? "; compact and defragment etcd, and disarm its alarm"
                     : "");
    } else {
        tried->result = UNUSABLE;
        snprintf(tried->cause, sizeof tried->cause,
                 "HTTP status %ld, and not a reply from etcd's JSON gateway: %s", http_status,
                 excerpt_of(body, strcspn(body, "\r\n")).text);
    }
    json_decref(reply);
}

static CURLcode post(gateway *link, const char *method, const char *body, int64_t wait, FILE *reply)
{
    char url[ENDPOINT_SIZE + 32];
    snprintf(url, sizeof url, "%s/v3/%s", link->address.endpoints[link->endpoint], method);
    struct curl_slist token = {link->token, NULL};
    /* A member that has lost its leader then says so at once. */
    struct curl_slist leader = {"Grpc-Metadata-hasleader: true", link->token ? &token : NULL};
    struct curl_slist expect = {"Expect:", &leader};
    struct curl_slist headers = {"Content-Type: application/json", &expect};
    int64_t left = link->timer.deadline - os_monotonic_nanoseconds();
    if (left <= 0)
        return CURLE_OPERATION_TIMEDOUT;
    CURL *curl = link->curl;
    if (curl_easy_setopt(curl, CURLOPT_URL, url) ||
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body) ||
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, &headers) ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply) ||
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                         (long)((wait < left ? wait : left) / MILLISECOND + 1)))
        return CURLE_OUT_OF_MEMORY;
    CURLcode code = curl_easy_perform(curl);
    /* When a connection that it kept turns out to be dead, libcurl sends again by itself. */
    long new_connections = 0;
    curl_easy_getinfo(curl, CURLINFO_NUM_CONNECTS, &new_connections);
    link->resent |= new_connections > 0;
    if (new_connections > 0)
        link->member.lasts_until = 0;
    return code;
}

static attempt exchange(gateway *link, const char *method, const char *request, int64_t wait)
{
    attempt tried = {.result = REFUSED, .cause = "out of memory"};
    char *body = NULL;
    size_t size = 0;
    FILE *reply = request ? open_memstream(&body, &size) : NULL;
    if (!reply)
        return tried;
    link->curl_message[0] = '\0';
    CURLcode code = post(link, method, request, wait, reply);
    bool complete = fclose(reply) == 0;
    if (code != CURLE_OK) {
        tried.result = code == CURLE_OPERATION_TIMEDOUT ? SILENT : UNUSABLE;
        snprintf(tried.cause, sizeof tried.cause, "%s",
                 link->curl_message[0] ? link->curl_message : curl_easy_strerror(code));
    } else if (complete) {
        judge_reply(link, body, size, &tried);
    }
    free(body);
    return tried;
}

/* A cluster without authentication needs no token, and will say when it does. So programs can be
 * given their password before it is turned on. */
static attempt log_in(gateway *link, int64_t wait)
{
    json_t *request =
        json_pack("{s:s,s:s}", "name", link->address.user, "password", link->address.password);
    if (!request)
        return (attempt){.result = REFUSED, .cause = "the user and password must be UTF-8"};
    char *body = json_dumps(request, JSON_COMPACT);
    attempt tried = exchange(link, "auth/authenticate", body, wait);
    const char *token = json_string_value(json_object_get(tried.reply, "token"));
    json_t *reply = tried.reply;
    if (tried.result == ANSWERED && (!token || strpbrk(token, "\r\n") ||
                                     asprintf(&link->token, "Authorization: %s", token) < 0)) {
        link->token = NULL;
        tried = (attempt){.result = UNUSABLE, .cause = "it gave no token for the user"};
    }
    if (tried.result == REFUSED && strstr(tried.cause, "authentication is not enabled"))
        tried.result = ANSWERED;
    link->logged_in = tried.result == ANSWERED;
    tried.reply = NULL;
    json_decref(reply);
    json_decref(request);
    free(body);
    return tried;
}

static attempt exchange_as_user(gateway *link, const char *method, const char *body, int64_t wait)
{
    attempt tried = {.result = ANSWERED};
    if (link->address.user && !link->logged_in)
        tried = log_in(link, wait);
    if (tried.result == ANSWERED)
        tried = exchange(link, method, body, wait);
    /* A token names an index of the log, for which a restored cluster would wait in silence. */
    if (tried.result == LOGGED_OUT || tried.result == SILENT)
        log_out(link);
    return tried;
}

/* A member that turns down a new token as well may be lagging, so the next one gets its turn. */
static attempt try_endpoint(gateway *link, const char *method, const char *body, int64_t wait)
{
    attempt tried = exchange_as_user(link, method, body, wait);
    if (tried.result != LOGGED_OUT)
        return tried;
    link->resent = true;
    return exchange_as_user(link, method, body, wait);
}

/* Until a member has answered once, a round in which none is usable ends the call: that is more
 * likely a wrong location than an outage. */
static idmint_status try_endpoints(gateway *link, const char *method, const char *body,
                                   json_t **reply, idmint_error *error)
{
    size_t count = link->address.endpoint_count, unusable = 0;
    int64_t share = link->timer.limit / (int64_t)count,
            wait = share < FIRST_WAIT ? share : FIRST_WAIT;
    for (size_t tries = 1;; tries++) {
        const char *endpoint = link->address.endpoints[link->endpoint];
        attempt tried = try_endpoint(link, method, body, wait);
        if (tried.result == ANSWERED) {
            link->answered = true;
            *reply = tried.reply;
            return IDMINT_OK;
        }
        if (tried.result == REFUSED)
            return fail(error, IDMINT_SYSTEM, "etcd at %s refused: %s", endpoint, tried.cause);
        link->resent = true;
        link->member.lasts_until = 0;
        link->endpoint = (link->endpoint + 1) % count;
        unusable += tried.result == UNUSABLE;
        if (!link->answered && tries == count && unusable == count)
            return fail(error, IDMINT_UNAVAILABLE, "cannot reach etcd at %s%s: %s", endpoint,
                        count > 1 ? " or the other endpoints" : "", tried.cause);
        if (tries % count == 0) {
            back_off(link->timer.deadline, PAUSE_BETWEEN_ROUNDS);
            wait = wait < link->timer.limit ? 2 * wait : wait;
        }
        if (os_monotonic_nanoseconds() >= link->timer.deadline)
            return fail(error, IDMINT_UNAVAILABLE,
                        "etcd did not answer within the time limit of %" PRId64 " ms; at %s: %s",
                        link->timer.limit / MILLISECOND, endpoint, tried.cause);
    }
}

idmint_status gateway_request(gateway *link, const char *method, json_t *request, json_t **reply,
                              idmint_error *error)
{
    *reply = NULL;
    link->resent = link->compacted = false;
    char *body = request ? json_dumps(request, JSON_COMPACT) : NULL;
    json_decref(request);
    if (!body)
        return fail_memory(error);
    idmint_status status = try_endpoints(link, method, body, reply, error);
    free(body);
    return status;
}
