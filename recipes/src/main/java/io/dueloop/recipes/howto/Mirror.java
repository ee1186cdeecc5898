package io.dueloop.recipes.howto;

import java.io.IOException;

/** Stands for any remote call that suspends. */
interface Mirror {
  String get(String path) throws IOException;
}
