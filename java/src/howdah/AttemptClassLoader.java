package howdah;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.regex.Pattern;

/** Loads the job's classes anew for each attempt, so that their static fields start fresh, as in a new JVM. */
public final class AttemptClassLoader extends URLClassLoader {
  /** These parts of Hadoop find the job's classes with Class.forName, which looks only where they were loaded. */
  private static final Pattern LOADED_AGAIN =
      Pattern.compile("org\\.apache\\.hadoop\\.mapred(uce)?\\.(lib\\.)?(join|db|aggregate)\\..*");

  static {
    registerAsParallelCapable();
  }

  public AttemptClassLoader(URL[] classPath) {
    super(classPath, AttemptClassLoader.class.getClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (getURLs().length == 0 || !LOADED_AGAIN.matcher(name).matches()) return super.loadClass(name, resolve);
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) return loaded;
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) throw new ClassNotFoundException(name);
        byte[] code = in.readAllBytes();
        return defineClass(name, code, 0, code.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
