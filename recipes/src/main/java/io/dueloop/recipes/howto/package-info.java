/** The code of docs/how-to/patterns.md. */
package io.dueloop.recipes.howto;
