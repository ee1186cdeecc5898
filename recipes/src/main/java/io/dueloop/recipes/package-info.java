/** The code of docs/how-to/libraries.md. A test holds the page to it, so change both together. */
package io.dueloop.recipes;
