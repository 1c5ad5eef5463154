import streamlit as st

from core import LeaklabError
from pages.widgets import audit_form, audit_job, upload
from pages.widgets.access import stop_unless_owner
from pages.widgets.failure import failure

st.title("And what about our data?", anchor=False)
stop_unless_owner("takes no uploads")
st.container(key="lead").markdown(
    "Run the same attacks on a table or images of your own, and take away a report. **Your data stays on this "
    "machine,** and the report holds none of its records unless you ask."
)
with st.card("1. Choose a file", icon=":material/upload_file:"):
    file, reading = upload.choose_file()
if file:
    try:
        offer = audit_form.for_images(file) if upload.holds_images(file) else audit_form.for_table(file, reading)
    except LeaklabError as error:
        failure("This cannot be audited yet.", error)
    else:
        audit_job.start_button(offer)
audit_job.outcome()
