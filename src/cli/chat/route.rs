//! The way to an endpoint, as the environment sets it: the proxy, and the certificates to trust.

use std::env;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts};
use ureq::{Proxy, ProxyProtocol};

/// The first of these variables that is set, in lower or else upper case, and its value.
fn first_set(names: &[&str]) -> Option<(String, String)> {
    let mut names = names.iter().flat_map(|name| [name.to_lowercase(), name.to_uppercase()]);
    names.find_map(|name| {
        let value = env::var_os(&name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then_some((name, value))
    })
}

/// The proxy for an endpoint, and the variable that names it. Left to itself, ureq would take any
/// scheme's variable, and connect directly if it could not read the value.
pub(super) fn proxy(endpoint: &Uri) -> Result<Option<(String, Proxy)>, String> {
    let own = format!("{}_proxy", endpoint.scheme_str().unwrap_or_default());
    let Some((name, value)) = first_set(&[&own, "all_proxy"]).filter(|_| !is_exempt(endpoint))
    else {
        return Ok(None);
    };
    match Proxy::new(&value) {
        Ok(proxy) => Ok(Some((name, proxy))),
        // The value may hold a password, so it is not shown.
        Err(_) => Err(format!("{name} is not the address of an HTTP, HTTPS or SOCKS proxy")),
    }
}

/// Whether `no_proxy` names the endpoint's host, or a domain that it is in.
fn is_exempt(endpoint: &Uri) -> bool {
    let Some((_, list)) = first_set(&["no_proxy"]) else { return false };
    let hosts = list.split(',').map(str::trim).filter(|host| !host.is_empty());
    // In an address, an IPv6 host stands in brackets.
    let patterns = hosts.flat_map(|it| [it.to_owned(), format!(".{it}"), format!("[{it}]")]);
    let matcher = patterns.fold(Proxy::builder(ProxyProtocol::Http), |all, it| all.no_proxy(&it));
    matcher.build().is_ok_and(|it| it.is_no_proxy(endpoint))
}

/// The certificates that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, or else the system's. A system
/// that has none, such as a bare container, gets Mozilla's.
pub(super) fn trusted_roots() -> Result<RootCerts, String> {
    let found = rustls_native_certs::load_native_certs();
    if !found.certs.is_empty() {
        return Ok(found.certs.iter().map(|it| Certificate::from_der(it).to_owned()).into());
    }
    match ["SSL_CERT_FILE", "SSL_CERT_DIR"].into_iter().find(|it| env::var_os(it).is_some()) {
        Some(name) => {
            let why = found.errors.first().map(|error| format!(": {error}")).unwrap_or_default();
            Err(format!("{name} leads to no certificate in PEM form{why}"))
        }
        None => Ok(RootCerts::WebPki),
    }
}
