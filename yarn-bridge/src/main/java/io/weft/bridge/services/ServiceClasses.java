package io.weft.bridge.services;

import io.weft.proto.ServiceSetup;
import java.io.IOException;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;

/** Finds a service's class as YARN does. */
final class ServiceClasses {
  private ServiceClasses() {}

  /** None of its code is run. A failure's message names the cause and the remedy. */
  static Class<? extends AuxiliaryService> load(ServiceSetup setup) throws IOException {
    String name = setup.getName();
    if (setup.getClassName().isEmpty()) {
      throw new IOException("it has no class. Set " + ServiceKeys.nameOf(name, "class"));
    }
    if (setup.containsSettings(ServiceKeys.nameOf(name, "remote-classpath"))) {
      throw new IOException(
          "weft does not fetch a remote-classpath. Copy its jars to each node, and set "
              + ServiceKeys.nameOf(name, "classpath"));
    }
    ClassLoader loader = ServiceClasses.class.getClassLoader();
    if (!setup.getClassPath().isEmpty()) {
      loader =
          new ApplicationClassLoader(setup.getClassPath(), loader, setup.getSystemClassesList());
    }
    try {
      return Class.forName(setup.getClassName(), false, loader).asSubclass(AuxiliaryService.class);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw new IOException(describeMissing(name, e), e);
    } catch (ClassCastException e) {
      throw new IOException(setup.getClassName() + " does not extend Hadoop's AuxiliaryService", e);
    } catch (LinkageError e) {
      throw new IOException(setup.getClassName() + " cannot be loaded (" + e + ")", e);
    }
  }

  /** The failure's message is the name of a class. */
  static String describeMissing(String service, Throwable failure) {
    return "the class %s is missing. Set %s to jars that hold it, and that every account can read"
        .formatted(
            String.valueOf(failure.getMessage()).replace('/', '.'),
            ServiceKeys.nameOf(service, "classpath"));
  }
}
