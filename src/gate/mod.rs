//! The sign-off gate. `admit` decides from the front matter what may be published, and `Reviewed` holds all that is
//! wrong with an entry. Only `certify` can make the `Publication` that the site is written from.

mod admit;
mod certify;
mod names;
mod review;
mod seal;
mod sign;
mod signer;
mod ssh;

pub use admit::{Withheld, admit, reasons, reviewers};
pub use certify::{Page, PageIndex, Publication, certify};
pub use names::names;
pub use review::{Candidate, Reviewed};
pub use seal::{Seal, SealCheck, Sealer, has_sealed_text};
pub use sign::{Role, Signed, sign};
pub use signer::Signer;
