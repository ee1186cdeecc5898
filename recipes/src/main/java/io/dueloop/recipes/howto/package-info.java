/** The code of docs/how-to.md. */
package io.dueloop.recipes.howto;
