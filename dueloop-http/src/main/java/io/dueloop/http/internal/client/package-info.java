/** The client: its pool, one exchange of a request and its response, and redirects. */
@NullMarked
package io.dueloop.http.internal.client;

import org.jspecify.annotations.NullMarked;
