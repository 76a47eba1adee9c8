// What projection leaves of each splat for the later passes.

// What lies beside the ellipse in a splat's record; its meaning depends on the layer.
struct Record {
    Ellipse ellipse;
    uvec2 payload;
};

void store_record(uint id, Record r)
{
    Ellipse e = r.ellipse;
    args.records.at[2 * id] = pack_quad(floatBitsToUint(vec4(e.centre, e.a, e.b)));
    args.records.at[2 * id + 1] = pack_quad(uvec4(floatBitsToUint(vec2(e.c, e.peak)), r.payload));
}

Record load_record(uint id)
{
    vec4 first = uintBitsToFloat(unpack_quad(args.records.at[2 * id]));
    uvec4 second = unpack_quad(args.records.at[2 * id + 1]);
    return Record(Ellipse(first.xy, first.z, first.w, uintBitsToFloat(second.x),
                          uintBitsToFloat(second.y)),
                  second.zw);
}
