/** The code of docs/recipes.md. A test holds the page to it, so change both together. */
package io.dueloop.recipes;
