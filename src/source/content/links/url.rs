//! The schemes of full addresses.

pub fn is_safe_url(url: &str) -> bool {
    scheme(url).is_some_and(|scheme| ["http", "https", "mailto", "ftp", "tel"].contains(&scheme.as_str()))
}

/// Whether it has a scheme of some generator's own, such as `themed-image://`.
pub fn is_foreign_url(url: &str) -> bool {
    url.contains("://")
        && !is_safe_url(url)
        && scheme(url).is_some_and(|scheme| !["javascript", "vbscript", "data", "file"].contains(&&*scheme))
}

/// Browsers pass over white space and control characters in a scheme.
pub fn scheme(url: &str) -> Option<String> {
    let (scheme, _) = url.split_once(':')?;
    let scheme: String = scheme.chars().filter(|c| *c > ' ').map(|c| c.to_ascii_lowercase()).collect();
    (!scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))).then_some(scheme)
}
