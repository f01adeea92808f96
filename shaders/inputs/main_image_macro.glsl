// Follows a shader whose `mainImage` is a macro, as the shortest ones have it, and makes that a function.

#ifdef mainImage
void ExpandedMainImage(inout vec4 color_)
{
    mainImage(color_, gl_FragCoord.xy);
}

#undef mainImage
void mainImage(inout vec4 color_, vec2 unused_)
{
    ExpandedMainImage(color_);
}
#endif
