package io.weft.system.compat.probe;

/** Calls a JNI library. */
public final class Native {
  private Native() {}

  public static int call(String library) {
    System.loadLibrary(library);
    return answer();
  }

  private static native int answer();
}
