import sys
p=sys.argv[1]; s=open(p).read()
import re
m=re.search(r'^mod \w+;',s,re.M)
s=s[:m.start()]+"mod authoring;\n"+s[m.start():]
s+='''
/// Lets a struct or enum be written in scene files, as a component or as a field of one.
///
/// Doc comments become descriptions in the schema. `#[authoring(...)]` takes:
///
/// | Option | On | Meaning |
/// |---|---|---|
/// | `name = "text"` | type, variant, field | Its name in scene files |
/// | `default = value` | field | Its value when left out |
/// | `default` | field, struct | The same, from the `Default` of the field or of the struct |
/// | `range = 0.0..=1.0` | field | Bounds on each number in it; any Rust range |
/// | `hidden` | field | An inspector leaves it out |
#[proc_macro_derive(Authoring, attributes(authoring))]
pub fn derive_authoring(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    authoring::expand(item.into()).into()
}
'''
open(p,'w').write(s)
