// The item of an invocation, in a pass that items_record() runs. Include it after PASS_ARGS.
#ifndef LIB_ITEM
#define LIB_ITEM

uint item()
{
    return args.first + gl_GlobalInvocationID.x;
}

bool has_item()
{
    return gl_GlobalInvocationID.x < args.count;
}

#endif
