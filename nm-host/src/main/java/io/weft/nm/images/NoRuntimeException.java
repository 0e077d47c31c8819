package io.weft.nm.images;

import java.io.IOException;

/** The node cannot run any image, which counts against it and not against the container. */
public final class NoRuntimeException extends IOException {
  NoRuntimeException(String message) {
    super(message);
  }
}
