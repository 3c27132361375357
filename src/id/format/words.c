/* An ID as it is read aloud. */
#include "base/bytes.h"
#include "id/format/text.h"

static const char *word_for(char character)
{
    static const char digits[][6] = {"zero", "one", "two",   "three", "four",
                                     "five", "six", "seven", "eight", "nine"};
    static const char letters[][9] = {
        "Alfa",    "Bravo", "Charlie", "Delta",  "Echo",     "Foxtrot", "Golf",   "Hotel",  "India",
        "Juliett", "Kilo",  "Lima",    "Mike",   "November", "Oscar",   "Papa",   "Quebec", "Romeo",
        "Sierra",  "Tango", "Uniform", "Victor", "Whiskey",  "X-ray",   "Yankee", "Zulu"};
    return character <= '9' ? digits[character - '0'] : letters[character - 'A'];
}

_Static_assert(LONGEST_ID *(sizeof " - November" - 1) < IDMINT_WORDS_SIZE, "the longest must fit");

idmint_status idmint_to_words(const idmint_layout *layout, const char *text, size_t length,
                              char *out, size_t size, idmint_error *error)
{
    char id[LONGEST_ID];
    size_t count;
    idmint_status status = id_read(layout, text, length, id, &count, error);
    if (status != IDMINT_OK)
        return status;
    char words[IDMINT_WORDS_SIZE];
    char *end = words;
    for (const char *letter = layout->prefix_letters; *letter; letter++)
        end = put_text(put_text(end, word_for(*letter)), letter[1] ? " " : " - ");
    end = put_text(end, word_for(id[layout->time_at]));
    for (size_t i = layout->time_at + 1; i < count; i++)
        end = put_text(put_text(end, layout->group_starts >> i & 1 ? " - " : " "), word_for(id[i]));
    status = require_room(size, (size_t)(end - words), error);
    if (status == IDMINT_OK)
        memcpy(out, words, (size_t)(end - words) + 1);
    return status;
}
