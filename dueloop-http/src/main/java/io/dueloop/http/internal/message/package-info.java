/**
 * Requests, responses and their bodies, which server and client share. No package under {@code
 * internal} is API.
 */
@NullMarked
package io.dueloop.http.internal.message;

import org.jspecify.annotations.NullMarked;
