/* The native methods of idmint.Handle. They are instance methods, so the collector cannot release
 * a handle while one of them runs. Each class loader has a copy of this library to itself. */
#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#endif

#include "idmint.h"
#include "os/os.h"

#include <jni.h>
#include <stdlib.h>
#include <string.h>

/* In the order of Handle's constants. */
enum { NEW_ID, HIDE, WRITE, NORMALIZE, REVEAL, READ, VALUE_AT, INDEX_OF };

static jmethodID fail_method, read_method, write_method, finish_method;
static const idmint_error no_memory = {IDMINT_NO_MEMORY, "out of memory"};

static void *pointer_to(jlong address)
{
    return (void *)(intptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static jbyteArray array_of(JNIEnv *env, const char *bytes, size_t size)
{
    jbyteArray array = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewByteArray(env, (jsize)size);
    if (array)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, (const jbyte *)bytes);
    return array;
}

/* Text crosses as bytes, since JNI's strings are not UTF-8. */
static jbyteArray text_of(JNIEnv *env, const char *text)
{
    return array_of(env, text, strlen(text));
}

static void throw_error(JNIEnv *env, jobject self, const idmint_error *error)
{
    jbyteArray message = text_of(env, error->message);
    if (message)
        (*env)->CallVoidMethod(env, self, fail_method, (jint)error->status, message);
}

typedef struct {
    char *bytes; /* with a NUL after them; NULL if an exception is pending */
    size_t size;
} copy;

static copy room_for(JNIEnv *env, jobject self, size_t size)
{
    copy room = {(*env)->ExceptionCheck(env) ? NULL : calloc(size + 1, 1), size};
    if (!room.bytes)
        throw_error(env, self, &no_memory);
    return room;
}

static copy copy_of(JNIEnv *env, jobject self, jbyteArray array)
{
    copy text = room_for(env, self, (size_t)(*env)->GetArrayLength(env, array));
    if (text.bytes)
        (*env)->GetByteArrayRegion(env, array, 0, (jsize)text.size, (jbyte *)text.bytes);
    return text;
}

static jlong create(JNIEnv *env, jobject self, jlong parent)
{
    idmint_handle *handle = idmint_handle_new(pointer_to(parent));
    if (!handle)
        throw_error(env, self, &no_memory);
    return (intptr_t)handle;
}

static void release(JNIEnv *env, jclass type, jlong handle)
{
    (void)env, (void)type;
    idmint_handle_release(pointer_to(handle));
}

static jlong ticket(JNIEnv *env, jclass type)
{
    (void)env, (void)type;
    return (jlong)idmint_ticket();
}

/* ---- Typed calls ---- Only stores and pools are ever closed, so the other objects are there. */

#define OBJECT(kind) idmint_handle_object(pointer_to(handle), IDMINT_KIND_##kind)

static jint write_text(JNIEnv *env, jobject self, jlong handle, jint what, jlong number,
                       jbyteArray given, jbyteArray out)
{
    idmint_error error;
    idmint_status status;
    char text[IDMINT_CODE_SIZE];
    if (what == NEW_ID) {
        status = idmint_new(OBJECT(GENERATOR), text, sizeof text, &error);
    } else if (what == HIDE) {
        status = idmint_hide(OBJECT(HIDER), number, text, sizeof text, &error);
    } else if (what == WRITE) {
        status = idmint_code_write(OBJECT(CODE_FORMAT), number, text, sizeof text, &error);
    } else {
        copy code = copy_of(env, self, given);
        if (!code.bytes)
            return 0;
        status = idmint_code_normalize(OBJECT(CODE_FORMAT), code.bytes, code.size, text,
                                       sizeof text, &error);
        free(code.bytes);
    }
    if (status != IDMINT_OK) {
        throw_error(env, self, &error);
        return 0;
    }
    jsize length = (jsize)strlen(text);
    (*env)->SetByteArrayRegion(env, out, 0, length, (const jbyte *)text);
    return length;
}

static jlong address_of(JNIEnv *env, jclass type, jobject buffer)
{
    (void)type;
    return (intptr_t)(*env)->GetDirectBufferAddress(env, buffer);
}

/* The quickest way to an ID, as it calls nothing of the JVM's. */
static void new_id(JNIEnv *env, jobject self, jlong handle, jlong out)
{
    idmint_error error;
    if (idmint_new(OBJECT(GENERATOR), pointer_to(out), IDMINT_ID_SIZE, &error))
        throw_error(env, self, &error);
}

static jlong read_number(JNIEnv *env, jobject self, jlong handle, jint what, jbyteArray given)
{
    idmint_error error;
    int64_t number = 0;
    copy code = copy_of(env, self, given);
    if (code.bytes &&
        (what == REVEAL
             ? idmint_reveal(OBJECT(HIDER), code.bytes, code.size, &number, &error)
             : idmint_code_read(OBJECT(CODE_FORMAT), code.bytes, code.size, &number, &error)))
        throw_error(env, self, &error);
    free(code.bytes);
    return number;
}

static void permute(JNIEnv *env, jobject self, jlong handle, jint what, jlongArray list)
{
    idmint_error error;
    size_t count = (size_t)(*env)->GetArrayLength(env, list);
    void *items = (*env)->GetLongArrayElements(env, list, NULL);
    if (!items)
        return;
    idmint_status status =
        what == VALUE_AT
            ? idmint_permutation_values(OBJECT(PERMUTATION), items, count, items, &error)
            : idmint_permutation_indices(OBJECT(PERMUTATION), items, count, items, &error);
    (*env)->ReleaseLongArrayElements(env, list, items, 0);
    if (status != IDMINT_OK)
        throw_error(env, self, &error);
}

static void parse(JNIEnv *env, jobject self, jlong handle, jbyteArray given, jlongArray out)
{
    idmint_error error;
    idmint_fields id;
    copy text = copy_of(env, self, given);
    if (text.bytes && idmint_parse(OBJECT(LAYOUT), text.bytes, text.size, &id, &error)) {
        throw_error(env, self, &error);
    } else if (text.bytes) {
        jlong fields[] = {id.time.seconds, id.time.nanoseconds, (jlong)id.host, (jlong)id.random,
                          (jlong)id.era,   (jlong)id.tail,      id.is_short};
        (*env)->SetLongArrayRegion(env, out, 0, sizeof fields / sizeof *fields, fields);
    }
    free(text.bytes);
}

/* Negative nanoseconds mean now. */
static void new_many(JNIEnv *env, jobject self, jlong handle, jlong seconds, jint nanoseconds,
                     jint count, jbyteArray out)
{
    idmint_error error;
    idmint_instant time = {seconds, nanoseconds};
    size_t total = (size_t)count;
    copy ids = room_for(env, self, (size_t)(*env)->GetArrayLength(env, out));
    if (!ids.bytes)
        return;
    if (nanoseconds < 0 ? idmint_new_many(OBJECT(GENERATOR), ids.bytes, ids.size, total, &error)
                        : idmint_new_many_at(OBJECT(GENERATOR), time, ids.bytes, ids.size, total, 0,
                                             total, &error))
        throw_error(env, self, &error);
    else
        (*env)->SetByteArrayRegion(env, out, 0, (jsize)ids.size, (const jbyte *)ids.bytes);
    free(ids.bytes);
}

static jboolean try_draw(JNIEnv *env, jobject self, jlong handle, jlongArray out)
{
    (void)self;
    int64_t value;
    idmint_pool *pool = OBJECT(POOL);
    if (!pool || !idmint_try_draw(pool, &value))
        return JNI_FALSE;
    (*env)->SetLongArrayRegion(env, out, 0, 1, &(jlong){value});
    return JNI_TRUE;
}

/* ---- Calls that may wait ---- They report to an idmint.Exchange. */

typedef struct {
    JNIEnv *env;
    jobject exchange;
} caller;

/* Gives the bytes that the method moved, or SIZE_MAX. Its exception waits for the call's end. */
static size_t transfer(const caller *from, jmethodID method, const char *bytes, size_t size)
{
    enum { LARGEST_STEP = 1 << 16 };
    JNIEnv *env = from->env;
    jlong step = size < LARGEST_STEP ? (jlong)size : LARGEST_STEP;
    jobject buffer =
        (*env)->ExceptionCheck(env) ? NULL : (*env)->NewDirectByteBuffer(env, (char *)bytes, step);
    jint moved = buffer ? (*env)->CallIntMethod(env, from->exchange, method, buffer) : 0;
    (*env)->DeleteLocalRef(env, buffer);
    return !buffer || (*env)->ExceptionCheck(env) ? SIZE_MAX : (size_t)moved;
}

static size_t read_input(void *from, char *out, size_t size)
{
    return transfer(from, read_method, out, size);
}

static bool write_output(void *from, const char *bytes, size_t size)
{
    for (size_t done = 0, moved; done < size; done += moved)
        if ((moved = transfer(from, write_method, bytes + done, size - done)) == SIZE_MAX)
            return false;
    return true;
}

static void finish(const caller *from, idmint_status status, const idmint_exchange *exchange,
                   const idmint_error *error)
{
    JNIEnv *env = from->env;
    jthrowable from_stream = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    const char *text = status != IDMINT_OK ? error->message : exchange->reply;
    jbyteArray result = text_of(env, text ? text : "{}"), setback = text_of(env, exchange->setback);
    if (result && setback)
        (*env)->CallVoidMethod(env, from->exchange, finish_method, (jint)status, result, setback,
                               exchange->low ? (jlong)exchange->left : (jlong)-1, from_stream);
}

static void call(JNIEnv *env, jobject self, jlong handle, jbyteArray operation, jbyteArray request,
                 jlong since, jobject report)
{
    idmint_error error;
    caller from = {env, report};
    idmint_exchange exchange = IDMINT_EXCHANGE(.read = read_input, .write = write_output,
                                               .context = &from, .ticket = (uint64_t)since);
    copy name = copy_of(env, self, operation);
    copy json = name.bytes ? copy_of(env, self, request) : name;
    if (json.bytes) {
        finish(&from, idmint_call(pointer_to(handle), name.bytes, json.bytes, &exchange, &error),
               &exchange, &error);
        idmint_exchange_clear(&exchange);
        os_wipe(json.bytes, json.size);
    }
    free(name.bytes);
    free(json.bytes);
}

static void draw(JNIEnv *env, jobject self, jlong handle, jlongArray out, jlong since,
                 jobject report)
{
    (void)self;
    idmint_error error;
    idmint_exchange exchange = IDMINT_EXCHANGE(.ticket = (uint64_t)since);
    size_t count = (size_t)(*env)->GetArrayLength(env, out);
    void *values = (*env)->GetLongArrayElements(env, out, NULL);
    if (!values)
        return;
    idmint_status status = idmint_handle_draw(pointer_to(handle), values, count, &exchange, &error);
    (*env)->ReleaseLongArrayElements(env, out, values, 0);
    finish(&(caller){env, report}, status, &exchange, &error);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *machine, void *reserved)
{
    (void)reserved;
    static const JNINativeMethod methods[] = {
        {"create", "(J)J", create},
        {"release", "(J)V", release},
        {"ticket", "()J", ticket},
        {"writeText", "(JIJ[B[B)I", write_text},
        {"addressOf", "(Ljava/nio/ByteBuffer;)J", address_of},
        {"newId", "(JJ)V", new_id},
        {"readNumber", "(JI[B)J", read_number},
        {"permute", "(JI[J)V", permute},
        {"parse", "(J[B[J)V", parse},
        {"newMany", "(JJII[B)V", new_many},
        {"tryDraw", "(J[J)Z", try_draw},
        {"call", "(J[B[BJLidmint/Exchange;)V", call},
        {"draw", "(J[JJLidmint/Exchange;)V", draw},
    };
    JNIEnv *env;
    jclass handle, exchange;
    bool is_bound =
        (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_10) == JNI_OK &&
        (handle = (*env)->FindClass(env, "idmint/Handle")) &&
        (exchange = (*env)->FindClass(env, "idmint/Exchange")) &&
        (fail_method = (*env)->GetMethodID(env, handle, "fail", "(I[B)V")) &&
        (read_method = (*env)->GetMethodID(env, exchange, "read", "(Ljava/nio/ByteBuffer;)I")) &&
        (write_method = (*env)->GetMethodID(env, exchange, "write", "(Ljava/nio/ByteBuffer;)I")) &&
        (finish_method =
             (*env)->GetMethodID(env, exchange, "finish", "(I[B[BJLjava/lang/Throwable;)V")) &&
        (*env)->RegisterNatives(env, handle, methods, sizeof methods / sizeof *methods) == JNI_OK;
    return is_bound ? JNI_VERSION_10 : JNI_ERR;
}
