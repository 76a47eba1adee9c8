#include "renderer/scene/formats/ply_header.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"

#define BLANKS " \t\r"

enum { HEADER_LIMIT_KIB = 256 };

static const char *const encoding_names[] = {"binary_little_endian", "binary_big_endian", "ascii"};
static const char *const type_names[][2] = {
    {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
    {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"},
};

static const char *next_word(char **line)
{
    const char *word = strtok_r(NULL, BLANKS, line);
    return word ? word : "";
}

static bool parse_type(const char *word, enum ply_type *type, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        *type = (enum ply_type)i;
        if (strcmp(word, type_names[i][0]) == 0 || strcmp(word, type_names[i][1]) == 0)
            return true;
    }
    return unreadable(err, "the PLY header has the unknown type \"%.40s\"", word);
}

static bool parse_encoding(struct ply_header *header, char *line, struct error *err)
{
    const char *word = next_word(&line);
    for (size_t i = 0; i < COUNT_OF(encoding_names); i++) {
        header->encoding = (enum ply_encoding)i;
        if (strcmp(word, encoding_names[i]) == 0)
            return true;
    }
    return unreadable(err, "the PLY header has the unknown format \"%.40s\"", word);
}

static bool parse_element(struct ply_header *header, char *line, struct error *err)
{
    if (header->element_count == PLY_ELEMENT_LIMIT)
        return unreadable(err, "the PLY header has more than %d elements", PLY_ELEMENT_LIMIT);
    const char *name = next_word(&line);
    const char *digits = next_word(&line);
    char *end = NULL;
    uint64_t count = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)digits[0]) || *end)
        return unreadable(err, "the PLY element \"%.40s\" has the count \"%.40s\"", name, digits);
    header->elements[header->element_count++] = (struct ply_element){
        .name = name, .count = count, .properties = header->properties + header->property_count};
    return true;
}

static const char *without_tool_prefix(const char *name)
{
    if (strncmp(name, "scalar_", 7) == 0)
        name += 7;
    return strncmp(name, "scal_", 5) == 0 ? name + 5 : name;
}

static bool parse_property(struct ply_header *header, char *line, struct error *err)
{
    if (header->element_count == 0)
        return unreadable(err, "the PLY header has a property before any element");
    if (header->property_count == PLY_PROPERTY_LIMIT)
        return unreadable(err, "the PLY header has more than %d properties", PLY_PROPERTY_LIMIT);
    struct ply_element *element = &header->elements[header->element_count - 1];
    struct ply_property *property = &header->properties[header->property_count++];
    const char *type = next_word(&line);
    property->is_list = strcmp(type, "list") == 0;
    if (property->is_list) {
        if (!parse_type(next_word(&line), &property->length_type, err))
            return false;
        type = next_word(&line);
    }
    if (!parse_type(type, &property->type, err))
        return false;
    property->name = without_tool_prefix(next_word(&line));
    property->offset = element->row_size;
    element->property_count++;
    element->row_size += ply_type_size(property->is_list ? property->length_type : property->type);
    element->has_list |= property->is_list;
    return true;
}

/* Returns the next line without its ending, or NULL if no whole one is left. */
static char *next_line(struct ply_header *header, char line_end)
{
    char *line = (char *)header->text.data + header->body_offset;
    char *end = memchr(line, line_end, header->text.size - header->body_offset);
    if (!end)
        return NULL;
    header->body_offset += (size_t)(end - line) + 1;
    *end = '\0';
    return line;
}

static bool parse_statement(struct ply_header *header, const char *keyword, char *rest,
                            struct error *err)
{
    if (strcmp(keyword, "format") == 0)
        return parse_encoding(header, rest, err);
    if (strcmp(keyword, "element") == 0)
        return parse_element(header, rest, err);
    if (strcmp(keyword, "property") == 0)
        return parse_property(header, rest, err);
    if (strcmp(keyword, "comment") != 0 && strcmp(keyword, "obj_info") != 0)
        return unreadable(err, "the PLY header has the unknown keyword \"%.40s\"", keyword);
    if (header->comment_count < PLY_COMMENT_LIMIT)
        header->comments[header->comment_count++] = rest + strspn(rest, BLANKS);
    return true;
}

static bool parse(struct ply_header *header, const struct source *source, struct error *err)
{
    size_t size = min_u64(source->size, HEADER_LIMIT_KIB * KIB);
    if (!source_load(source, 0, size, &header->text, err))
        return false;
    const char *text = (const char *)header->text.data;
    const char *magic = text + strcspn(text, "p");
    const char *after = magic + strspn(magic, "ply" BLANKS);
    char line_end = *after != '\n' && after > magic && after[-1] == '\r' ? '\r' : '\n';
    header->body_offset = (uint64_t)(magic - text);
    next_line(header, line_end);
    bool has_format = false;
    for (char *line; (line = next_line(header, line_end));) {
        char *rest = NULL;
        const char *keyword = strtok_r(line, BLANKS, &rest);
        if (!keyword)
            continue;
        if (strcmp(keyword, "end_header") == 0)
            return has_format || unreadable(err, "the PLY header has no format line");
        if (!parse_statement(header, keyword, rest, err))
            return false;
        has_format |= strcmp(keyword, "format") == 0;
    }
    if (size == source->size)
        return incomplete(err, "inside the PLY header");
    return unreadable(err, "the PLY header is longer than the limit of %d KiB", HEADER_LIMIT_KIB);
}

struct ply_header *ply_header_read(const struct source *source, struct error *err)
{
    struct ply_header *header = calloc(1, sizeof *header);
    if (header ? parse(header, source, err) : error_out_of_memory(err))
        return header;
    ply_header_destroy(header);
    return NULL;
}

void ply_header_destroy(struct ply_header *header)
{
    if (header)
        bytes_free(&header->text);
    free(header);
}

const struct ply_element *ply_element(const struct ply_header *header, const char *name)
{
    for (uint32_t i = 0; i < header->element_count; i++)
        if (strcmp(header->elements[i].name, name) == 0)
            return &header->elements[i];
    return NULL;
}

int ply_column(const struct ply_element *element, const char *name)
{
    for (uint32_t i = 0; i < element->property_count; i++)
        if (!element->properties[i].is_list && strcmp(element->properties[i].name, name) == 0)
            return (int)i;
    return -1;
}

bool ply_columns(const struct ply_element *element, const char *names, int *columns,
                 struct error *err)
{
    for (; *names; columns++) {
        char name[32];
        int length = snprintf(name, sizeof name, "%.*s", (int)strcspn(names, " "), names);
        names += length + (names[length] == ' ');
        *columns = ply_column(element, name);
        if (*columns < 0)
            return unreadable(err, "the PLY element \"%.40s\" lacks the property \"%s\"",
                              element->name, name);
    }
    return true;
}
