/** Which instances of functions to keep warm. Not part of the API: it may change in any release. */
@NullMarked
package dev.edgewise.cache.internal;

import org.jspecify.annotations.NullMarked;
