#include "renderer/params/member.h"

#include "renderer/params/param_value.h"

bool member_read(json_t *member, const struct param *table, size_t count, void *record,
                 uint32_t *given, struct error *err)
{
    param_set_initial(table, count, record);
    *given = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(member, name, value)
    {
        const struct param *field = param_find(table, count, name, strlen(name), err);
        if (!field || !param_read_json(field, value, record, err))
            return false;
        *given |= 1U << (field - table);
    }
    return true;
}

static bool write_value(const struct param *field, const void *record, FILE *out)
{
    if (field->kind == KIND_TEXT) {
        json_t *string = param_write_json(field, record);
        bool written = json_dumpf(string, out, JSON_ENCODE_ANY) == 0;
        json_decref(string);
        return written;
    }
    char text[VALUE_TEXT_SIZE];
    param_write_text(field, record, text);
    if (strchr(text, ','))
        return fprintf(out, "[%s]", text) > 0;
    bool is_bare = param_number_count(field) == 1 || field->kind == KIND_BOOLEAN;
    return fprintf(out, is_bare ? "%s" : "\"%s\"", text) > 0;
}

bool member_write(const struct param *table, uint32_t shown, const void *record, FILE *out)
{
    for (char before = '{'; shown; shown &= shown - 1, before = ',') {
        const struct param *field = &table[__builtin_ctz(shown)];
        if (fprintf(out, "%c\"%s\":", before, field->name) < 0 || !write_value(field, record, out))
            return false;
    }
    return fputc('}', out) != EOF;
}
