package io.weft.cli.config;

import com.google.common.reflect.ClassPath;
import io.weft.common.config.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Finds every configuration key of weft: the public constants of the classes named {@code *Keys}.
 */
final class DeclaredKeys {
  private DeclaredKeys() {}

  /** By name. */
  static SortedMap<String, Key<?>> all() {
    SortedMap<String, Key<?>> keys = new TreeMap<>();
    try {
      for (ClassPath.ClassInfo type :
          ClassPath.from(DeclaredKeys.class.getClassLoader())
              .getTopLevelClassesRecursive("io.weft")) {
        if (type.getSimpleName().endsWith("Keys")) {
          for (Field field : type.load().getFields()) {
            if (field.getType() == Key.class && Modifier.isStatic(field.getModifiers())) {
              Key<?> key = (Key<?>) field.get(null);
              keys.put(key.name(), key);
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalAccessException e) {
      throw new LinkageError("A class of keys must be public", e);
    }
    return keys;
  }
}
