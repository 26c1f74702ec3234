/** Shared by Edgewise's own modules. Not part of the API: it may change in any release. */
@NullMarked
package dev.edgewise.api.internal;

import org.jspecify.annotations.NullMarked;
