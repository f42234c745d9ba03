#!/bin/sh
# Install Pango, which WeasyPrint needs for PDFs, where that takes no password. Else say how.
"$1" -c 'import weasyprint' >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null; then
    install="apt-get update && apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
elif command -v dnf >/dev/null; then
    install="dnf install -y pango"
elif command -v brew >/dev/null; then
    brew install pango || echo "Pango is missing, so there will be no PDFs. Run: brew install pango"
    exit 0
else
    echo "Pango is missing, so there will be no PDFs. Install your system's pango package."
    exit 0
fi

if [ "$(id -u)" = 0 ]; then
    sh -c "$install" && exit 0
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install" && exit 0
fi
echo "Pango is missing, so there will be no PDFs. Run: sudo sh -c '$install'"
